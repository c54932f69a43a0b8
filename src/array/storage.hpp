#pragma once

#include "array/core/ndarray.hpp"

// Arrays as memory, for code that needs their buffers and for views of another dtype. Hold the
// engine lock; any of these functions may release it for a while.
namespace frit::array {

/// An array with the present elements of `array`, whose value has its dtype.
NDArray readable(const NDArray& array);

/// If `array` views the real or the imaginary parts of a complex value, returns the view of the
/// whole complex numbers.
std::optional<NDArray> complex_behind(const NDArray& array);

/// Gives the cell a value with the same bytes and the view's dtype.
void retype(const NDArray& array);

/// A vector of all the cell's elements in the view's dtype. If the cell was made for a smaller
/// dtype, its last element may be incomplete.
NDArray whole_cell(const NDArray& array);

/// Computes the cell's value if need be, so that it is stored when this returns.
void store_cell(const NDArray& array);
/// Stores the value that the cell has now. Another thread may move the cell on meanwhile.
void store_present_value(const NDArray& array);

/// An array whose value, once it is stored, has these elements side by side in C order. With
/// `from_start` they are its first elements.
NDArray contiguous(const NDArray& array, bool from_start = true);

/// A stored value that starts with these elements in C order.
graph::Handle stored(const NDArray& array);

/// The memory of the array's whole cell, in its dtype, which nothing else sees while the lock is
/// kept. It may be written to, so its value forgets its range.
const runtime::Block& exclusive_memory(const NDArray& array);

/// Whether `exclusive_memory` has nothing to do.
bool has_exclusive_memory(const NDArray& array);

/// Users' kernels count on the device's alignment, so this moves a value out of adopted memory.
void align(Engine& engine, graph::Value& value);

/// A new array in C order. `block` is empty if the shape is.
NDArray from_block(Engine& engine, DType dtype, const Dims& shape, runtime::Block block = {});

}  // namespace frit::array
