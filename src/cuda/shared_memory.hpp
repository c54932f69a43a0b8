#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "cuda/language/tokens.hpp"

// OpenCL C can declare local memory only in kernels. So a kernel declares a struct with the shared
// variables of each function that it calls, and passes pointers to them as further arguments.
namespace frit::cuda {

/// The call graph, by the functions' names.
class Calls {
public:
    /// `open` is the parenthesis of the function's parameters.
    void add(const Tokens& function, int open);
    /// That function, and all that call it directly or indirectly.
    std::set<std::string> reaching(const std::string& name) const;

private:
    std::multimap<std::string, std::string> callers_;
};

/// The `__shared__` variables that stand outside kernels.
class SharedMemory {
public:
    void add_declaration(Tokens at_file_scope);
    /// Returns the function with the `__shared__` declarations of file scope that it uses, copied
    /// to the start of its body.
    Tokens with_declarations(const Tokens& function, int open, bool is_kernel) const;

    /// Registers a function that is not a kernel. Returns the name of the pointer to its struct, or
    /// "" if it needs none.
    std::string add_function(const Tokens& function, int open, const Calls& calls);
    /// Adds the pointers to the calls in a function, and to its parameters unless it is a kernel.
    void hand_down(Tokens& function, int open, bool is_kernel) const;

    bool needs_dynamic_memory(const std::string& function) const;
    /// The declarations of the structs, for the start of a kernel.
    std::string variables(const std::string& kernel) const;
    /// The forward declarations of the structs' types, for the start of the program.
    std::string struct_names() const;

private:
    std::vector<Tokens> declarations_;
    std::map<std::string, std::size_t> names_;
    std::vector<std::string> structs_;
    std::map<std::string, std::set<std::string>> pointers_;  ///< by the function that needs them
    int owners_ = 0;
};

}  // namespace frit::cuda
