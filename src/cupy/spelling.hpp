#pragma once

#include <set>
#include <string>

#include "cupy/tokens.hpp"

namespace frit::cupy {

/// What the pieces of one program have in common.
struct Names {
    std::set<std::string> types;      ///< that a cast such as `T(0)` may use
    std::set<std::string> defined;    ///< the user's functions and macros
    std::set<std::string> called;     ///< CUDA's functions
    std::set<std::string> in_macros;  ///< all words of directives
};

/// Notes the functions that a piece at file scope defines.
void note_functions(const Tokens& source, Names& names);

/// Rewrites what needs no knowledge of declarations, and refuses what has no translation. In the
/// result a directive is part of the gap before the next token. `x.size()` and `x.shape()` become
/// `frit_size_of_x` and `frit_shape_of_x`.
Tokens respell(const Tokens& source, Names& names);

}  // namespace frit::cupy
