#pragma once

#include <string>
#include <vector>

#include "cuda/language/tokens.hpp"

namespace frit::cuda {

/// One name of a declaration, with its stars and brackets.
struct Declarator {
    /// Reads the declarator at `first`. A type that stands there is skipped.
    static Declarator at(const Tokens& tokens, int first);
    /// Reads all declarators of the declaration that starts at `first`.
    static std::vector<Declarator> all_at(const Tokens& tokens, int first);

    int levels() const { return stars + brackets; }
    bool is_pointer() const { return levels() > 0; }

    int first = 0;  ///< after the type
    int name = 0;
    int end = 0;  ///< where an initialiser would start
    int stars = 0;
    int brackets = 0;
    bool is_reference = false;
};

/// OpenCL C's name for the scalar type that is spelled from `first` to `end`; empty for any other
/// type.
std::string scalar_type(const Tokens& tokens, int first, int end);

}  // namespace frit::cuda
