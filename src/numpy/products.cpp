#include "numpy/products.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "array/algebra.hpp"
#include "array/complex.hpp"
#include "array/promotion.hpp"
#include "array/record.hpp"
#include "array/storage.hpp"
#include "array/tape.hpp"
#include "codegen/work.hpp"
#include "graph/contraction.hpp"
#include "support/lock.hpp"

namespace frit::array {
namespace {

using graph::Contraction;
using std::int64_t;

constexpr int64_t least_results_for_tiles = 65;
constexpr int64_t shortest_line = 8;  // that is worth summing across a vector's lanes

bool suits_tiles(const NDArray& first, const NDArray& second, const Dims& domain, Axes axes) {
    const Contraction product(domain, axes, broadcast(first.layout(), domain).strides,
                              broadcast(second.layout(), domain).strides);
    return std::min({product.rows.size, product.columns.size, product.depth.size}) > 1 &&
           product.rows.size * product.columns.size >= least_results_for_tiles &&
           domain.product() > codegen::small_size;
}

// Integers wrap, so their low bits are the same in any wider unsigned type.
DType sum_dtype(DType dtype, int64_t depth) {
    if (graph::is_floating(dtype)) return dtype == DType::float16 ? DType::float32 : dtype;
    const bool counts_far = dtype == DType::bool_ && depth > UINT32_MAX;
    return graph::size_of(dtype) == 8 || counts_far ? DType::uint64 : DType::uint32;
}

// The order in which the larger factor lies. Short sums go outside, and lanes take their results.
Dims streaming_order(const Layout& larger, Axes axes) {
    Dims order = c_order(larger.rank());
    const auto sort_axes = [&](Axes outside) {
        const auto slowness = [&](int64_t place) {
            const auto axis = static_cast<int>(place);
            const int64_t stride = std::abs(larger.strides[axis]);
            const bool stays = stride == 0 || larger.shape[axis] == 1;
            return std::tuple(graph::contains(outside, axis), stays ? INT64_MAX : stride,
                              -larger.shape[axis], -axis);
        };
        std::sort(order.begin(), order.end(),
                  [&](int64_t a, int64_t b) { return slowness(a) > slowness(b); });
    };
    sort_axes(0);
    if (!order.empty() && larger.shape[static_cast<int>(order.back())] < shortest_line &&
        select(larger.shape, ~axes).product() >= shortest_line) {
        sort_axes(axes);
    }
    return order;
}

// As an ordinary reduction, which reads memory at its bandwidth and fuses with the factors'
// recipes.
NDArray by_streaming(const NDArray& first, const NDArray& second, const Dims& domain, Axes axes,
                     Padding padding) {
    const DType dtype = promote(first.dtype(), second.dtype());
    const DType wide = dtype == DType::float16 ? DType::float32 : dtype;
    const NDArray& larger = first.size() >= second.size() ? first : second;
    const Dims order = streaming_order(broadcast(larger.layout(), domain), axes);
    const Op multiply = padding == Padding::none ? Op("multiply") : Op("padded_multiply");
    const NDArray terms =
        copy_as(apply(multiply, {as_dtype(first, wide), as_dtype(second, wide)}), wide, &order);
    const Dims summed = select(c_order(domain.size()), axes);
    return as_dtype(sum(terms, {summed, false, wide}), dtype);
}

// A factor that has to be copied first may lose the strides that made the product suit tiles.
NDArray real_product(const NDArray& first, const NDArray& second, const Dims& domain, Axes axes,
                     DType sums, Padding padding) {
    const EngineLock lock;
    const auto factor = [&](const NDArray& given) {
        return given.dtype() == DType::bool_ ? copy_as(given, DType::uint8) : readable(given);
    };
    const NDArray a = factor(first);
    const NDArray b = factor(second);
    if (!suits_tiles(a, b, domain, axes))
        return by_streaming(as_dtype(a, sums), as_dtype(b, sums), domain, axes, padding);
    return record_product(padding == Padding::none ? Op("dot") : Op("padded_dot"),
                          broadcast_to(a, domain), broadcast_to(b, domain), axes, sums);
}

NDArray by_tiles(const NDArray& first, const NDArray& second, const Dims& domain, Axes axes,
                 Padding padding) {
    const DType dtype = promote(first.dtype(), second.dtype());
    const DType sums = sum_dtype(graph::part_of(dtype), select(domain, axes).product());
    const auto product = [&](const NDArray& a, const NDArray& b) {
        return real_product(a, b, domain, axes, sums, padding);
    };
    if (!graph::is_complex(dtype)) return as_dtype(product(first, second), dtype);
    const NDArray a = real_of(first);
    const NDArray b = imaginary_of(first);
    const NDArray c = real_of(second);
    const NDArray d = imaginary_of(second);
    return complex_of(product(a, c) - product(b, d), product(a, d) + product(b, c), dtype);
}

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

NDArray contract(const NDArray& first, const NDArray& second, Axes axes, Padding padding) {
    if (Tape* tape = tape_for({first, second})) {
        const NoGrad paused;
        NDArray result = contract(first, second, axes, padding);
        tape->contracted(first, second, axes, result);
        return result;
    }
    Dims domain = first.shape();
    if (!broadcast_with(domain, second.shape()))
        refuse("product", first, second, "do not broadcast");
    require_same_device(first.engine(), second);
    check_shape(domain, DType::bool_);
    const auto compute = suits_tiles(first, second, domain, axes) ? by_tiles : by_streaming;
    return c_copy(compute(first, second, domain, axes, padding)).as_result();
}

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
