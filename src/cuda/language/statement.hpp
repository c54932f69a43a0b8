#pragma once

#include <cstdint>
#include <vector>

#include "cuda/language/tokens.hpp"

namespace frit::cuda {

/// Where a statement and those in it stand among some tokens. A label counts as one.
struct Statement {
    enum class Kind : std::uint8_t { simple, label, block, branch, choice, loop };

    /// A block without braces, of all from `first` up to a bracket that closes.
    static Statement all_from(const Tokens& tokens, int first);

    Kind kind = Kind::simple;
    int first = 0;
    int end = 0;
    int open = 0;  ///< the parenthesis of an `if`, a `switch` or a loop
    std::vector<Statement> inner;
};

}  // namespace frit::cuda
