#include "array/views.hpp"

#include <algorithm>
#include <cmath>

#include "array/core/shapes.hpp"
#include "array/elementwise.hpp"
#include "frit/error.hpp"
#include "support/lock.hpp"
#include "support/text.hpp"

namespace frit::array {
namespace {

using std::int64_t;

template <class T>
int count_of(std::span<const Index> indices) {
    return static_cast<int>(std::count_if(indices.begin(), indices.end(), [](const Index& index) {
        return std::holds_alternative<T>(index);
    }));
}

void add_axis(Layout& layout, int64_t extent, int64_t stride) {
    layout.shape.push_back(extent);
    layout.strides.push_back(stride);
}

void add_slice(Layout& layout, const Slice& slice, int64_t extent, int64_t stride) {
    if (slice.step == 0) throw ValueError("slice step cannot be zero");
    const bool forward = slice.step > 0;
    const int64_t least = forward ? 0 : -1;
    const int64_t most = forward ? extent : extent - 1;
    const auto bound = [&](const std::optional<int64_t>& given, int64_t otherwise) {
        return given ? std::clamp(*given < 0 ? *given + extent : *given, least, most) : otherwise;
    };
    const int64_t start = bound(slice.start, forward ? least : most);
    const int64_t distance = bound(slice.stop, forward ? most : least) - start;
    const bool empty = forward ? distance <= 0 : distance >= 0;
    const int64_t count = empty ? 0 : (distance - (forward ? 1 : -1)) / slice.step + 1;
    if (!empty) layout.offset += start * stride;
    add_axis(layout, count, count > 1 ? stride * slice.step : stride);
}

int64_t normal_index(int64_t index, int axis, int64_t extent) {
    if (index < -extent || index >= extent) {
        throw IndexError(
            text("index {} is out of bounds for axis {} with size {}", index, axis, extent));
    }
    return index < 0 ? index + extent : index;
}

void infer_extent(Dims& shape, int64_t size) {
    const Dims given = shape;
    int64_t* unknown = std::find(shape.begin(), shape.end(), -1);
    if (unknown != shape.end()) *unknown = 1;
    if (std::count(shape.begin(), shape.end(), -1) > 0) {
        throw ValueError(
            text("reshape: can only specify one unknown dimension: {}", to_text(given)));
    }
    check_shape(shape, DType::uint8);
    const int64_t known = shape.product();
    if (unknown != shape.end() && known > 0) *unknown = size / known;
    if (shape.product() != size || (unknown != shape.end() && known == 0)) {
        throw ValueError(
            text("cannot reshape array of size {} into shape {}", size, to_text(given)));
    }
}

}  // namespace

Layout layout_at(const Layout& old, std::span<const Index> indices) {
    const int consumed = count_of<int64_t>(indices) + count_of<Slice>(indices);
    if (count_of<Ellipsis>(indices) > 1) {
        throw IndexError("an index can only have a single ellipsis ('...')");
    }
    if (consumed > old.rank()) {
        throw IndexError(
            text("too many indices for array: array is {}-dimensional, but {} were indexed",
                 old.rank(), consumed));
    }
    Layout layout{.offset = old.offset};
    int axis = 0;
    const auto keep_axes = [&](int count) {
        for (; count > 0; --count, ++axis) add_axis(layout, old.shape[axis], old.strides[axis]);
    };
    for (const Index& index : indices) {
        if (const auto* place = std::get_if<int64_t>(&index)) {
            layout.offset += normal_index(*place, axis, old.shape[axis]) * old.strides[axis];
            ++axis;
        } else if (const auto* slice = std::get_if<Slice>(&index)) {
            add_slice(layout, *slice, old.shape[axis], old.strides[axis]);
            ++axis;
        } else if (std::holds_alternative<NewAxis>(index)) {
            add_axis(layout, 1, 0);
        } else {
            keep_axes(old.rank() - consumed);
        }
    }
    keep_axes(old.rank() - axis);
    return layout;
}

NDArray view_at(const NDArray& array, std::span<const Index> indices) {
    return array.view(layout_at(array.layout(), indices));
}

NDArray get_item(const NDArray& array, std::span<const Index> indices) {
    NDArray view = view_at(array, indices);
    if (view.rank() > 0 || count_of<Ellipsis>(indices) > 0) return view;
    return copy_as(view, view.dtype()).as_result();
}

std::int64_t storage_size(const NDArray& array) {
    return array.storage_bytes() / graph::size_of(array.dtype());
}

std::optional<NDArray> reinterpret(const NDArray& array, DType dtype) {
    const int64_t from = graph::size_of(array.dtype());
    const int64_t to = graph::size_of(dtype);
    Layout layout = array.layout();
    if (from == to) return array.view_as(dtype, std::move(layout));
    const int last = layout.rank() - 1;
    if (last < 0 || (layout.strides[last] != 1 && layout.shape[last] > 1 && array.size() > 0) ||
        layout.shape[last] * from % to != 0) {
        throw ValueError(
            text("view: from {} to {} the last axis must be contiguous and hold whole elements, "
                 "and the shape is {}",
                 graph::name_of(array.dtype()), graph::name_of(dtype), to_text(array.shape())));
    }
    for (int axis = 0; axis < last; ++axis) {
        if (layout.strides[axis] * from % to != 0 && layout.shape[axis] > 1) return std::nullopt;
        layout.strides[axis] = layout.strides[axis] * from / to;
    }
    if (layout.offset * from % to != 0) return std::nullopt;
    layout.offset = layout.offset * from / to;
    layout.shape[last] = layout.shape[last] * from / to;
    layout.strides[last] = 1;
    return array.view_as(dtype, std::move(layout));
}

NDArray view_of_storage(const NDArray& array, const Layout& layout) {
    check_shape(layout.shape, array.dtype());
    if (layout.size() > 0 &&
        (overflows(layout) || layout.lowest() < 0 || layout.highest() >= storage_size(array))) {
        throw ValueError(text("a view of shape {} and strides {} leaves its storage of {} elements",
                              to_text(layout.shape), to_text(layout.strides), storage_size(array)));
    }
    NDArray view = array.view(layout);
    if (layout.may_overlap_itself()) view.set_writeable(false);
    return view;
}

std::optional<Layout> layout_as(const Layout& old, Dims& shape) {
    infer_extent(shape, old.size());
    const Layout wanted = Layout::dense(shape);
    if (old.is_contiguous()) return Layout{shape, wanted.strides, old.offset};
    return graph::compose(wanted, old);
}

NDArray reshape(const NDArray& array, Dims shape) {
    const std::optional<Layout> layout = layout_as(array.layout(), shape);
    check_shape(shape, array.dtype());
    if (layout) return array.view(*layout);
    const Dims order = c_order(array.rank());
    return copy_as(array, array.dtype(), &order).view(Layout::dense(shape));
}

NDArray transpose(const NDArray& array, const Dims& axes) {
    if (axes.size() != array.rank()) {
        throw ValueError(text("transpose: axes {} don't match an array of shape {}", to_text(axes),
                              to_text(array.shape())));
    }
    normal_axes(axes, array.rank());
    Dims order;
    for (const int64_t axis : axes) order.push_back(normal_axis(axis, array.rank()));
    return array.view(permute(array.layout(), order));
}

NDArray swap_axes(const NDArray& array, int64_t first, int64_t second) {
    Dims order = c_order(array.rank());
    std::swap(order[normal_axis(first, array.rank())], order[normal_axis(second, array.rank())]);
    return transpose(array, order);
}

NDArray expand_dims(const NDArray& array, const Dims& axes) {
    const int rank = Dims::filled(array.rank() + axes.size(), 1).size();
    const Axes added = normal_axes(axes, rank);
    const Layout& old = array.layout();
    Layout layout{.offset = old.offset};
    for (int axis = 0, next = 0; axis < rank; ++axis) {
        const bool is_new = graph::contains(added, axis);
        add_axis(layout, is_new ? 1 : old.shape[next], is_new ? 0 : old.strides[next]);
        next += is_new ? 0 : 1;
    }
    return array.view(std::move(layout));
}

NDArray squeeze(const NDArray& array, const std::optional<Dims>& axes) {
    const Axes long_axes = graph::long_axes(array.shape());
    const Axes removed = axes ? normal_axes(*axes, array.rank()) : ~long_axes;
    if (axes && (removed & long_axes) != 0) {
        throw ValueError(text("squeeze: axes {} of shape {} are not all of size one",
                              to_text(*axes), to_text(array.shape())));
    }
    return array.view(select(array.layout(), ~removed));
}

NDArray broadcast_to(const NDArray& array, const Dims& shape) {
    check_shape(shape, array.dtype());
    if (!broadcasts_to(array.shape(), shape)) {
        throw ValueError(text("broadcast_to: shape {} does not broadcast to {}",
                              to_text(array.shape()), to_text(shape)));
    }
    NDArray view = array.view(broadcast(array.layout(), shape));
    view.set_writeable(false);
    return view;
}

}  // namespace frit::array
