#pragma once

#include "numpy/reductions.hpp"

// NumPy's `ufunc.reduce` and `ufunc.accumulate`, for any operation of two inputs.
namespace frit::array {

struct Fold : Over {
    std::optional<NDArray> initial;
    std::optional<NDArray> where;
};

/// The dtype that NumPy folds an array's elements in, unless it is told another.
DType fold_dtype(Op op, DType dtype);

/// Whether the elements may be folded in any order. If not, a fold takes no `where`.
bool regroups(Op op);

NDArray reduce(Op op, const NDArray& array, const Fold& how);

NDArray accumulate(Op op, const NDArray& array, int axis, std::optional<DType> dtype);

}  // namespace frit::array
