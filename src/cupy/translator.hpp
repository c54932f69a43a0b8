#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "cupy/scope.hpp"
#include "cupy/spelling.hpp"
#include "frit/cl/device.hpp"

namespace frit::cupy {

inline constexpr std::string_view offset_prefix = "frit_offset_";

/// Turns the pieces of one program of CUDA C into OpenCL C, with their line numbers. It throws the
/// error of a failed build for a construct that it knows and cannot translate.
///
/// A kernel gets further parameters: for each pointer a `long` whose name has `offset_prefix`, the
/// bytes to add to it, and a local pointer if it has `extern __shared__` arrays.
class Translator {
public:
    /// `source` is what stands at file scope. `types` are further names of scalar types.
    Translator(const std::string& label, std::string_view source, std::set<std::string> types = {});
    Translator(const Translator&) = delete;
    Translator& operator=(const Translator&) = delete;

    /// For the statements: a pointer to global memory, or a number.
    void declare(const std::string& name, bool is_pointer);
    /// Statements, or an expression. A `return` among them becomes `leave`, if there is one.
    std::string statements(const std::string& label, std::string_view source,
                           std::string_view leave = {});

    /// `wanted`, unless something else has that name.
    std::string unused_name(const std::string& wanted) const;

    /// All at file scope, after what CUDA has built in. Call it last.
    std::string finish();

private:
    /// A declaration or a function.
    struct Item {
        Tokens tokens;
        std::string before;
        int open = 0;  ///< of a function's parameters; else 0
        bool is_kernel = false;
        /// OpenCL C needs a copy of a function for each way in which its pointers are used.
        std::map<std::string, std::string> copies;

        const std::string& name() const { return tokens[open - 1].text; }
    };
    struct Use {
        std::string function;
        std::string copy;
        std::vector<Space> spaces;
    };

    void add(Tokens tokens);
    void declaration(Tokens& tokens);
    std::string resolve(const std::string& function, std::vector<Space> spaces);
    std::string kernel(const Item& item) const;
    std::string function(const Item& item, const Use& use) const;

    Names names_;
    Scope file_scope_;
    Scope statement_scope_;
    std::string label_;
    std::vector<Item> items_;
    std::string tail_;
    std::set<std::string> known_copies_;
    std::vector<Use> unwritten_;
};

/// Whether a source is CUDA C and not OpenCL C.
bool is_cuda(std::string_view source);

/// Of a compiler's options those that OpenCL has too, and CUDA's rounding.
std::string build_options(const std::vector<std::string>& given, const cl::Device& device);

}  // namespace frit::cupy
