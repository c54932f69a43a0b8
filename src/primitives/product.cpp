#include <algorithm>
#include <tuple>

#include "array/complex.hpp"
#include "array/core/promotion.hpp"
#include "array/reduce.hpp"
#include "array/storage.hpp"
#include "codegen/product/tiles.hpp"
#include "engine/engine.hpp"
#include "kernels/tensor_cores.hpp"
#include "primitives/primitive.hpp"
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
    if (graph::is_floating(dtype)) return graph::widened(dtype);
    const bool counts_far = dtype == DType::bool_ && depth > UINT32_MAX;
    return graph::size_of(dtype) == 8 || counts_far ? DType::uint64 : DType::uint32;
}

// Follows the memory order of the larger factor. If its fastest axis is short, the summed axes
// become the slowest, so that a vector's lanes hold different results.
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

// Computes the product as an ordinary reduction, which reads memory at its full bandwidth and fuses
// with the factors' recipes.
NDArray by_streaming(const NDArray& first, const NDArray& second, const Dims& domain, Axes axes,
                     Padding padding) {
    const DType dtype = promote(first.dtype(), second.dtype());
    const DType wide = graph::widened(dtype);
    const NDArray& larger = first.size() >= second.size() ? first : second;
    const Dims order = streaming_order(broadcast(larger.layout(), domain), axes);
    const Op multiply = padding == Padding::none ? Op("multiply") : Op("padded_multiply");
    const NDArray terms =
        copy_as(apply(multiply, {as_dtype(first, wide), as_dtype(second, wide)}), wide, &order);
    return as_dtype(reduce_over("add", terms, axes), dtype);
}

/// The inputs are two factors of one shape, whose last axes are summed. The planner and the
/// generator make the kernel; see `src/codegen/product/`.
struct Product {
    static constexpr Traits traits{"matmul", Inputs::factors};

    Op op;  ///< "dot" or "padded_dot"
    DType dtype;
    std::uint8_t rank;
    std::uint8_t kept_rank;

    Axes summed_axes() const { return graph::all_axes(rank) & ~graph::all_axes(kept_rank); }

    Specs results(std::span<const Spec> inputs) const {
        return {{dtype, select(inputs[0].shape, ~summed_axes())}};
    }
};

NDArray record_product(Op op, const NDArray& first, const NDArray& second, Axes axes, DType dtype) {
    first.engine().require(dtype);
    probe_tensor_cores(first.engine(), codegen::multiplied_as(first.dtype(), second.dtype(), dtype),
                       first.size());
    // The result's axes come first, and then the summed ones in their memory order.
    Dims order = select(c_order(first.rank()), ~axes);
    const Product product{op, dtype, static_cast<std::uint8_t>(first.rank()),
                          static_cast<std::uint8_t>(order.size())};
    for (const int64_t axis : memory_order(std::array{&first.layout(), &second.layout()})) {
        if (graph::contains(axes, static_cast<int>(axis))) order.push_back(axis);
    }
    return record(product, {first.view(permute(first.layout(), order)),
                            second.view(permute(second.layout(), order))})[0];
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
    const Op op = padding == Padding::none ? Op("dot") : Op("padded_dot");
    return record_product(op, broadcast_to(a, domain), broadcast_to(b, domain), axes, sums);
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

// The gradient gets the factor's memory order, so that a transposed weight's gradient needs no
// copy.
NDArray factor_gradient(const NDArray& g, const NDArray& other, const Layout& factor) {
    const Dims order = memory_order(factor);
    const Layout lying = permute(factor, order);
    const Axes summed = ~graph::long_axes(lying.shape) & graph::all_axes(factor.rank());
    const NDArray sums = contract(transpose(g, order), transpose(other, order), summed);
    return transpose(with_unit_axes(sums, summed, factor.rank()), inverse_order(order));
}

// A factor is saved only if the other one needs a gradient.
Gradient gradient_of_product(const NDArray& first, const NDArray& second, Axes axes,
                             const Function& function) {
    const std::array others{function.wants(0) ? std::optional(saved(second)) : std::nullopt,
                            function.wants(1) ? std::optional(saved(first)) : std::nullopt};
    return {
        [others, axes, layouts = std::array{first.layout(), second.layout()}](GradientFlow& flow) {
            const NDArray g = with_unit_axes(flow.gradient(), axes, layouts[0].rank());
            for (const int side : {0, 1}) {
                if (const std::optional<NDArray>& other = others[side]) {
                    flow.give(side, broadcast_to(factor_gradient(g, *other, layouts[side]),
                                                 layouts[side].shape));
                }
            }
        }};
}

}  // namespace

void probe_tensor_cores(Engine& engine, DType multiplied, int64_t terms) {
    while (const auto probe = codegen::wanted_probe(engine.target(), multiplied, terms))
        engine.evaluator().note_probe(*probe, kernels::tensor_cores_work(engine.library(), *probe));
}

// The gradient rule covers both ways to compute, so it is attached here and not to `Product`.
NDArray contract(const NDArray& first, const NDArray& second, Axes axes, Padding padding) {
    Dims domain = first.shape();
    if (!broadcast_with(domain, second.shape())) {
        throw ValueError(text("product: shapes {} and {} do not broadcast", to_text(first.shape()),
                              to_text(second.shape())));
    }
    require_same_device(first.engine(), second);
    check_shape(domain, DType::bool_);
    const auto compute = suits_tiles(first, second, domain, axes) ? by_tiles : by_streaming;
    return taped(
        "a matrix product", std::array<Input, 2>{first, second},
        [&] { return c_copy(compute(first, second, domain, axes, padding)).as_result(); },
        [&](const NDArray&, const Function& function) {
            return gradient_of_product(first, second, axes, function);
        });
}

}  // namespace frit::array
