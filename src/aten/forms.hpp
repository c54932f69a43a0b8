#pragma once

#include "aten/operator.hpp"

// The forms of an operator that write to their arguments, and those for lists.
namespace frit::aten {

/// Whether the operator may write a result of that dtype to `target`.
bool may_write(const Operator& op, DType result, const NDArray& target);
/// `result` has the target's shape. See `Operator::changes_some` for the last argument.
void write(const NDArray& target, const NDArray& result, bool changes_some = false);

/// Runs the kernel for each place of the lists among the arguments, and gives its first results.
Results for_each(const Operator& op, std::span<const Argument> arguments);
/// Writes those results to the first list.
void write_each(const Operator& op, std::span<const Argument> arguments, const Results& results);

}  // namespace frit::aten
