#pragma once

#include <optional>
#include <span>

#include "array/core/ndarray.hpp"

namespace frit::array {

/// NumPy 2's `result_type`.
DType promote(DType a, DType b);
DType promote(std::span<const Input> inputs);

/// NumPy's "same_kind" rule, which holds for `out=` and `+=`.
bool can_cast_within_kind(DType from, DType to);

struct Signature {
    DType computed_in;
    DType result;
};

/// Throws `TypeError` if the operation does not exist for these operands.
Signature resolve(Op op, std::span<const Input> inputs);

}  // namespace frit::array
