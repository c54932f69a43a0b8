#pragma once

#include <string_view>

#include "codegen/work.hpp"

// Operations on floats that are computed from their bits, for drivers whose own are not exact. All
// have the placeholders of `graph::OpCode`, and `$M`.
namespace frit::codegen::bit_forms {

/// The body of `fmod` for `Quirk::has_inexact_fmod`.
std::string_view fmod();

/// The body of a function that gives an integer in the order of float32. Both zeros give 0.
std::string_view order_of();

/// Code for an operation that rounds nothing, and so must not lose a subnormal operand to
/// `Quirk::flushes_subnormals`. `$A` and `$B` are the operands' `order_of`. It is empty for any
/// other operation.
std::string_view keeping_subnormals(Op op);

/// The body of a conversion from float32 to `$T`, which is float64, that keeps subnormals.
std::string_view widening();

}  // namespace frit::codegen::bit_forms
