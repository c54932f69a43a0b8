#pragma once

#include <span>

#include "array/core/ndarray.hpp"

namespace frit::array {

// The ways to add a value to the graph, apart from primitives. They check nothing that NumPy's
// rules cover. Only a map goes onto the tape here; `reduce_over` and `assign` add the others'
// gradients.

/// Records `op` on inputs that already have the dtypes it takes, broadcast to `shape`. Each number
/// becomes a `number_dtype`. The result has the memory order `order`, or else that of the inputs.
NDArray record_map(Engine& engine, Op op, DType result, std::span<const Input> inputs,
                   DType number_dtype, const Dims& shape, const Dims* order = nullptr);

/// `op` folded over `axes`, none of them empty. The result has the other axes.
NDArray record_reduction(Op op, const NDArray& array, Axes axes);

/// Writes `source`, of the same shape and dtype, to `target`. A write to the whole cell simply
/// makes the cell share the source's value, unless the write must be `in_place`.
void record_write(const NDArray& target, const NDArray& source, bool in_place = false);

/// A copy in C order with a value of its own, which no other array shares.
NDArray record_private_copy(const NDArray& array);

/// The int64s from 0 in C order. They are never stored, so this is only for use as an operand.
NDArray record_iota(Engine& engine, const Dims& shape);

}  // namespace frit::array
