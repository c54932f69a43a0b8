#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "cuda/language/tokens.hpp"

// OpenCL C has local memory only in kernels. So a kernel declares what the functions that it calls
// declare, as a struct for each of them, and hands pointers down through further parameters.
namespace frit::cuda {

/// Who calls whom, by name.
class Calls {
public:
    /// `open` is the parenthesis of the function's parameters.
    void add(const Tokens& function, int open);
    /// The function, and all that lead to it.
    std::set<std::string> reaching(const std::string& name) const;

private:
    std::multimap<std::string, std::string> callers_;
};

/// The `__shared__` variables that stand outside kernels.
class SharedMemory {
public:
    void add_declaration(Tokens at_file_scope);
    /// The function, with the declarations at file scope that it names at the start of its body.
    Tokens with_declarations(const Tokens& function, int open, bool is_kernel) const;

    /// For a function that is no kernel. Gives the name of the pointer to its struct, or nothing.
    std::string add_function(const Tokens& function, int open, const Calls& calls);
    /// Adds the arguments to the calls in a function, and to one that is no kernel the parameters.
    void hand_down(Tokens& function, int open, bool is_kernel) const;

    bool needs_dynamic_memory(const std::string& function) const;
    /// For the start of a kernel.
    std::string variables(const std::string& kernel) const;
    /// For the start of the program.
    std::string struct_names() const;

private:
    std::vector<Tokens> declarations_;
    std::map<std::string, std::size_t> names_;
    std::vector<std::string> structs_;
    std::map<std::string, std::set<std::string>> pointers_;  ///< by the function that needs them
    int owners_ = 0;
};

}  // namespace frit::cuda
