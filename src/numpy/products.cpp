#include "numpy/products.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "array/algebra.hpp"

namespace frit::array {
namespace {

using std::int64_t;

NDArray with_axes_at(const NDArray& array, const Dims& places, int rank) {
    Layout layout{Dims::filled(rank, 1), Dims::filled(rank, 0), array.layout().offset};
    for (int axis = 0; axis < array.rank(); ++axis) {
        const auto place = static_cast<int>(places[axis]);
        layout.shape[place] = array.shape()[axis];
        layout.strides[place] = array.layout().strides[axis];
    }
    return array.view(std::move(layout));
}

NDArray with_rank(const NDArray& array, int rank) {
    Dims places;
    for (int axis = rank - array.rank(); axis < rank; ++axis) places.push_back(axis);
    return with_axes_at(array, places, rank);
}

[[noreturn]] void refuse(const char* name, const NDArray& first, const NDArray& second,
                         const std::string& why) {
    throw ValueError(text("{}: shapes {} and {} {}", name, to_text(first.shape()),
                          to_text(second.shape()), why));
}

}  // namespace

NDArray matmul(const NDArray& first, const NDArray& second) {
    if (first.rank() == 0 || second.rank() == 0) {
        refuse("matmul", first, second, "are not both of at least one axis");
    }
    const NDArray left = first.rank() == 1 ? expand_dims(first, {0}) : first;
    const NDArray right = second.rank() == 1 ? expand_dims(second, {1}) : second;
    const int64_t depth = right.shape()[right.rank() - 2];
    if (left.shape().back() != depth) {
        refuse("matmul", first, second, text("do not align: {} != {}", left.shape().back(), depth));
    }
    const int rank = std::max(left.rank(), right.rank()) + 1;
    const NDArray rows = with_rank(expand_dims(left, {-1}), rank);
    const NDArray columns = with_rank(expand_dims(right, {-3}), rank);
    if (Dims domain = rows.shape(); !broadcast_with(domain, columns.shape())) {
        refuse("matmul", first, second, "have batches that do not broadcast");
    }
    Dims dropped;
    if (first.rank() == 1) dropped.push_back(-2);
    if (second.rank() == 1) dropped.push_back(-1);
    return squeeze(contract(rows, columns, graph::axis_bit(rank - 2)), dropped).as_result();
}

NDArray with_batch_order(const NDArray& product, const NDArray& first, const NDArray& second) {
    const int count = std::max(first.rank(), second.rank()) - 2;
    if (count < 2) return product;
    const auto batch = [](const NDArray& array, int rank) {
        return select(array.layout(), graph::all_axes(std::max(rank, 0)));
    };
    const Dims shape = batch(product, count).shape;
    Dims order = memory_order_of(std::array{broadcast(batch(first, first.rank() - 2), shape),
                                            broadcast(batch(second, second.rank() - 2), shape)});
    for (int axis = count; axis < product.rank(); ++axis) order.push_back(axis);
    return lying_in(order, product);
}

NDArray tensordot(const NDArray& first, const NDArray& second, const Dims& first_axes,
                  const Dims& second_axes, const char* name) {
    const int count = first_axes.size();
    if (second_axes.size() != count) {
        refuse(name, first, second,
               text("cannot be summed over {} and {}", to_text(first_axes), to_text(second_axes)));
    }
    const int kept = first.rank() + second.rank() - 2 * count;
    int next = 0;
    const auto spread = [&](const NDArray& array, const Dims& axes) {
        const Axes summed = normal_axes(axes, array.rank());
        Dims places;
        for (int axis = 0; axis < array.rank(); ++axis)
            places.push_back(graph::contains(summed, axis) ? 0 : next++);
        for (int i = 0; i < count; ++i) places[normal_axis(axes[i], array.rank())] = kept + i;
        return with_axes_at(array, places, kept + count);
    };
    const NDArray left = spread(first, first_axes);
    const NDArray right = spread(second, second_axes);
    for (int axis = kept; axis < kept + count; ++axis) {
        if (left.shape()[axis] == right.shape()[axis]) continue;
        refuse(name, first, second,
               text("do not align: {} != {}", left.shape()[axis], right.shape()[axis]));
    }
    return contract(left, right, graph::all_axes(kept + count) & ~graph::all_axes(kept));
}

NDArray dot(const NDArray& first, const NDArray& second) {
    if (first.rank() == 0 || second.rank() == 0) return first * second;
    return tensordot(first, second, {-1}, {second.rank() > 1 ? -2 : -1}, "dot");
}

NDArray inner(const NDArray& first, const NDArray& second) {
    if (first.rank() == 0 || second.rank() == 0) return first * second;
    return tensordot(first, second, {-1}, {-1}, "inner");
}

NDArray kron(const NDArray& first, const NDArray& second) {
    const int rank = std::max(first.rank(), second.rank());
    const NDArray outer = with_rank(first, rank);
    const NDArray inner = with_rank(second, rank);
    Dims even;
    Dims odd;
    Dims shape;
    for (int axis = 0; axis < rank; ++axis) {
        even.push_back(int64_t{2} * axis);
        odd.push_back(even.back() + 1);
        shape.push_back(outer.shape()[axis] * inner.shape()[axis]);
    }
    const NDArray blocks = with_axes_at(outer, even, 2 * rank) * with_axes_at(inner, odd, 2 * rank);
    return reshape(c_copy(blocks), shape).as_result();
}

NDArray matrix_power(const NDArray& matrices, int64_t exponent) {
    NDArray result = matrices;
    for (int bit = std::bit_width(static_cast<std::uint64_t>(exponent)) - 2; bit >= 0; --bit) {
        result = matmul(result, result);
        if ((exponent >> bit & 1) != 0) result = matmul(result, matrices);
    }
    return result;
}

}  // namespace frit::array
