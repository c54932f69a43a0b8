#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "cuda/aliases.hpp"
#include "cuda/assertions.hpp"
#include "cuda/divergence.hpp"
#include "cuda/language/preprocessor.hpp"
#include "cuda/scope.hpp"
#include "cuda/shared_memory.hpp"
#include "cuda/spelling.hpp"

namespace frit::cuda {

inline constexpr std::string_view offset_prefix = "frit_offset_";

/// Turns the pieces of one program of CUDA C into OpenCL C, with their line numbers. It throws the
/// error of a failed build for a construct that it knows and cannot translate.
///
/// A kernel gets further parameters. Each pointer has a `long` with the bytes to add to it, whose
/// name starts with `offset_prefix`. Then come a local pointer if it has `extern __shared__`
/// arrays, and `failure_pointer` if it has assertions. A pointer becomes `const` if the kernel
/// surely only reads through it.
class Translator {
public:
    /// `source` is what stands at file scope. `types` are further names of scalar types, each with
    /// what it stands for, if that is known.
    Translator(const std::string& label, std::string_view source,
               const std::vector<std::string>& options,
               const std::map<std::string, std::string>& types = {});
    Translator(const Translator&) = delete;
    Translator& operator=(const Translator&) = delete;

    /// The name in OpenCL C of a variable that is declared for the statements.
    std::string spelling(const std::string& name) const { return names_.spelling(name); }
    void declare(const std::string& name, Variable variable);
    /// Translates statements or an expression. If `leave` is given, it replaces each `return`.
    std::string statements(const std::string& label, std::string_view source,
                           std::string_view leave = {});

    /// Whether any of those statements needs `failure_pointer`.
    bool has_assertions() const { return has_assertions_; }

    /// Returns `wanted` as a kernel's name, with a suffix if something else has that name.
    std::string unused_name(const std::string& wanted) const;

    /// Returns the translation of the file scope, preceded by CUDA's built-in functions. Call this
    /// last.
    std::string finish();

private:
    /// A declaration or a function.
    struct Item {
        Tokens tokens;
        int open = 0;  ///< the parenthesis of a function's parameters; else 0
        bool is_kernel = false;
        std::string memory;   ///< the struct of its `__shared__` variables, if it has one
        std::string members;  ///< of that struct
        /// OpenCL C needs a copy of a function for each way in which its pointers are used.
        std::map<std::string, std::string> copies;

        const std::string& name() const { return tokens[open - 1].text; }
        int body() const { return tokens.find(open, "{ ;"); }
    };
    /// The prototypes and overloads of one name.
    struct Function {
        std::vector<std::size_t> items;
        std::vector<bool> takes_pointer;
        std::set<std::string> signatures;
        bool is_overloaded = false;
    };
    /// One copy of a function.
    struct Use {
        enum class Stage : std::uint8_t { wanted, written, analysed };

        std::string function;
        std::string copy;
        std::vector<Space> spaces;
        Stage stage = Stage::wanted;
        bool is_reentered = false;  ///< as when one overload calls another
    };

    Tokens prepare(const std::string& label, std::string_view source, bool at_file_scope);
    void put_kernels_last();
    void add(Tokens tokens);
    void add_function(const Item& item);
    void declaration(Tokens& tokens);
    void follow_calls();
    void charge(const Tokens& tokens);

    Scope::Resolve resolver();
    std::string resolve(const std::string& function, const std::vector<Space>& spaces);
    std::string last_parameters(const std::string& kernel, const Scope& scope,
                                bool are_first) const;
    std::string kernel(const Item& item);
    std::string function(Item& item, const Use& use);
    void write(Use& use);
    void want_callees(const Tokens& tokens, int first);
    void write_wanted();
    bool has_barriers() const { return names_.called.contains("__syncthreads"); }
    void note_casts(const Scope& scope, const std::string& label);

    Preprocessor preprocessor_;
    Aliases aliases_;
    Names names_;
    Scope file_scope_;
    Scope statement_scope_;
    std::string label_;
    std::vector<Item> items_;
    std::map<std::string, Function> functions_;
    std::set<std::string> waiting_;
    SharedMemory shared_;
    Assertions assertions_;
    Surroundings surroundings_;
    std::map<std::string, Use> uses_;  ///< by copy
    /// The copies that remain to be written or analysed, as a stack with callees above their
    /// callers. The flag tells whether a copy has had its first turn.
    std::vector<std::pair<Use*, bool>> wanted_;
    std::int64_t budget_ = 0;
    bool drops_const_ = false;
    bool has_raw_input_ = false;
    bool has_assertions_ = false;
};

/// Whether a source is CUDA C and not OpenCL C.
bool is_cuda(std::string_view source);

}  // namespace frit::cuda
