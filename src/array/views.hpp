#pragma once

#include <optional>
#include <span>

#include "array/core/ndarray.hpp"
#include "frit/index.hpp"

namespace frit::array {

/// NumPy's basic indexing.
Layout layout_at(const Layout& old, std::span<const Index> indices);
/// The result is always a view, also of a single element.
NDArray view_at(const NDArray& array, std::span<const Index> indices);

/// Like `view_at`, but one integer for each axis gives a scalar, which later writes do not change.
NDArray get_item(const NDArray& array, std::span<const Index> indices);

/// Returns the layout reshaped, or nothing if no strides give that shape. An extent of -1 is filled
/// in.
std::optional<Layout> layout_as(const Layout& old, Dims& shape);
/// A view where strides allow one, else a copy. One extent may be -1.
NDArray reshape(const NDArray& array, Dims shape);

/// NumPy's `view(dtype)`. Nothing if its elements would not lie at multiples of their size.
std::optional<NDArray> reinterpret(const NDArray& array, DType dtype);

/// The number of elements in the cell that `array` is a view of.
std::int64_t storage_size(const NDArray& array);
/// Makes any view of the array's cell. The view is read-only if its elements overlap.
NDArray view_of_storage(const NDArray& array, const Layout& layout);

NDArray transpose(const NDArray& array, const Dims& axes);
NDArray swap_axes(const NDArray& array, std::int64_t first, std::int64_t second);
/// `axes` are places in the result.
NDArray expand_dims(const NDArray& array, const Dims& axes);
/// Without `axes`, this removes every axis of extent 1.
NDArray squeeze(const NDArray& array, const std::optional<Dims>& axes);
NDArray broadcast_to(const NDArray& array, const Dims& shape);

}  // namespace frit::array
