#pragma once

#include <cstdint>
#include <vector>

#include "cuda/language/tokens.hpp"

namespace frit::cuda {

/// The range of tokens of a statement, with the statements in it. A label counts as a statement.
struct Statement {
    enum class Kind : std::uint8_t { simple, label, block, branch, choice, loop };

    /// Parses the statements from `first` up to a closing bracket, as one block without braces.
    static Statement all_from(const Tokens& tokens, int first);

    Kind kind = Kind::simple;
    int first = 0;
    int end = 0;
    int open = 0;  ///< the parenthesis of an `if`, a `switch` or a loop
    std::vector<Statement> inner;
};

}  // namespace frit::cuda
