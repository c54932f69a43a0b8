#include "scipy/signal.hpp"

#include <bit>
#include <cmath>
#include <numbers>

#include "array/algebra.hpp"
#include "array/complex.hpp"
#include "array/core/promotion.hpp"
#include "array/reduce.hpp"
#include "array/writes.hpp"
#include "numpy/fourier.hpp"
#include "scipy/filters.hpp"

namespace frit::array {
namespace {

using std::int64_t;

// Up to this many, the terms are one map. More are a reduction, whose kernel does not grow.
constexpr int64_t most_terms_unrolled = 49;

/// The part of a full convolution that `mode` keeps along one axis.
Slice kept_part(int64_t first, int64_t second, std::string_view mode) {
    if (mode == "valid") return {second - 1, first};
    if (mode == "same") return {(second - 1) / 2, (second - 1) / 2 + first};
    return {0, first + second - 1};
}

DType transform_dtype(DType dtype) {
    return graph::is_inexact(dtype) ? promote(dtype, DType::float32) : DType::float64;
}

/// exp(i pi k / 2n) for k below n, along that axis.
NDArray quarter_turn(const NDArray& like, int axis) {
    const int64_t n = like.shape()[axis];
    const NDArray angles = along(as_dtype(count_to(like, n), like.dtype()), axis, like.rank()) *
                           (std::numbers::pi / 2 / static_cast<double>(n));
    return complex_of(apply("cos", {angles}), apply("sin", {angles}),
                      promote(like.dtype(), DType::complex64));
}

NDArray with_first_scaled(const NDArray& array, int axis, double factor) {
    const NDArray index = along(count_to(array, array.shape()[axis]), axis, array.rank());
    return where(equal(index, 0), array * factor, array);
}

NDArray with_odd_negated(const NDArray& array, int axis) {
    return where(along(count_to(array, array.shape()[axis]), axis, array.rank()) & 1, -array,
                 array);
}

// Both are Fourier transforms of twice the length, shifted by half a sample.
NDArray cosine_of_type_2(const NDArray& x, int axis, bool is_orthogonal) {
    const int64_t n = x.shape()[axis];
    const NDArray spectrum = fourier_transform(x, {{axis}, {2 * n}, false, true});
    const NDArray y = 2 * real_of(slice_along(spectrum, axis, {0, n}) *
                                  apply("conjugate", {quarter_turn(x, axis)}));
    return is_orthogonal ? with_first_scaled(y, axis, 1 / std::numbers::sqrt2) : y;
}

NDArray cosine_of_type_3(const NDArray& y, int axis, bool is_orthogonal) {
    const int64_t n = y.shape()[axis];
    const NDArray scaled = is_orthogonal ? with_first_scaled(y, axis, std::numbers::sqrt2) : y;
    return slice_along(
        fourier_transform(scaled * quarter_turn(y, axis), {{axis}, {2 * n}, true, true}), axis,
        {0, n});
}

}  // namespace

int64_t next_fast_length(int64_t target, int largest_prime) {
    if (target <= 1) return target;
    if (largest_prime == 2) return std::bit_ceil<std::uint64_t>(target);
    const int smaller = largest_prime == 3 ? 2 : largest_prime == 11 ? 7 : largest_prime - 2;
    int64_t best = next_fast_length(target, smaller);
    for (int64_t power = largest_prime; power < best; power *= largest_prime)
        best = std::min(best, power * next_fast_length((target + power - 1) / power, smaller));
    return best;
}

NDArray convolve_directly(const NDArray& first, const NDArray& second, std::string_view mode) {
    const int rank = first.rank();
    const DType dtype = promote(first.dtype(), second.dtype());
    const DType wide = graph::widened(dtype);
    // The smaller array slides over the larger.
    const bool swaps = second.size() > first.size();
    const NDArray& image = swaps ? second : first;
    NDArray weights = as_dtype(swaps ? first : second, wide);
    const bool pads = mode != "valid";
    Dims shape;
    Dims margins;
    Dims starts;
    for (int axis = 0; axis < rank; ++axis) {
        const Slice kept = kept_part(first.shape()[axis], second.shape()[axis], mode);
        starts.push_back(pads ? *kept.start : 0);
        shape.push_back(*kept.stop - *kept.start);
        margins.push_back(pads ? weights.shape()[axis] - 1 : 0);
        weights = reversed(weights, axis);
    }
    const NDArray padded =
        extended(as_dtype(image, wide), margins, margins, {Boundary::Mode::constant});
    Layout windows{shape, padded.layout().strides};
    for (int axis = 0; axis < rank; ++axis) {
        windows.offset += starts[axis] * windows.strides[axis];
        windows.shape.push_back(weights.shape()[axis]);
        windows.strides.push_back(windows.strides[axis]);
    }
    // A zero that only pads must not meet an infinite weight.
    const NDArray is_inside = extended(full(image.engine(), image.shape(), true, DType::bool_),
                                       margins, margins, {Boundary::Mode::constant});
    const auto terms = [&](const Layout& layout, const NDArray& factors) {
        const NDArray products = padded.view(layout) * factors;
        const bool meets_padding = graph::is_inexact(wide) && pads;
        return meets_padding ? where(is_inside.view(layout), products, 0) : products;
    };
    if (weights.size() > most_terms_unrolled) {
        const Axes summed = graph::all_axes(rank) << rank;
        return as_dtype(reduce_over("add", terms(windows, weights), summed), dtype);
    }
    std::optional<NDArray> total;
    for (int64_t place = 0; place < weights.size(); ++place) {
        Layout shifted{shape, padded.layout().strides, windows.offset};
        NDArray weight = weights;
        for (int64_t rest = place; weight.rank() > 0;) {
            const int axis = weight.rank() - 1;
            const int64_t index = rest % weight.shape()[axis];
            rest /= weight.shape()[axis];
            shifted.offset += index * shifted.strides[axis];
            weight = element_along(weight, axis, index);
        }
        const NDArray term = terms(shifted, weight);
        total = total ? *total + term : term;
    }
    return as_dtype(*total, dtype);
}

NDArray convolve_by_fft(const NDArray& first, const NDArray& second, std::string_view mode,
                        const Dims& axes) {
    const DType dtype = promote(transform_dtype(first.dtype()), transform_dtype(second.dtype()));
    Transform how{.axes = axes, .real = !graph::is_complex(dtype)};
    for (const int64_t axis : axes) {
        const int64_t length =
            first.shape()[static_cast<int>(axis)] + second.shape()[static_cast<int>(axis)] - 1;
        how.lengths.push_back(2 * next_fast_length((length + 1) / 2, 7));
    }
    const auto forward = [&](const NDArray& array) {
        return axes.empty() ? as_dtype(array, dtype)
                            : fourier_transform(as_dtype(array, dtype), how);
    };
    NDArray result = forward(first) * forward(second);
    if (!axes.empty()) result = fourier_transform(result, {axes, how.lengths, true, how.real, 1});
    const Axes convolved = normal_axes(axes, first.rank());
    for (int axis = 0; axis < first.rank(); ++axis) {
        const int64_t own = first.shape()[axis];
        if (graph::contains(convolved, axis)) {
            result = slice_along(result, axis, kept_part(own, second.shape()[axis], mode));
        } else if (mode == "same") {
            result =
                slice_along(result, axis, kept_part(own, result.shape()[axis] - own + 1, mode));
        }
    }
    return c_copy(result);
}

NDArray cosine_transform(const NDArray& array, int axis, const CosineTransform& how) {
    if (graph::is_complex(array.dtype())) {
        return complex_of(cosine_transform(real_of(array), axis, how),
                          cosine_transform(imaginary_of(array), axis, how), array.dtype());
    }
    NDArray x = as_dtype(array, transform_dtype(array.dtype()));
    // A sine transform is the cosine transform with one side reversed and the other alternating.
    if (how.type == 2) {
        x = cosine_of_type_2(how.is_sine ? with_odd_negated(x, axis) : x, axis, how.is_orthogonal);
        if (how.is_sine) x = reversed(x, axis);
    } else {
        x = cosine_of_type_3(how.is_sine ? reversed(x, axis) : x, axis, how.is_orthogonal);
        if (how.is_sine) x = with_odd_negated(x, axis);
    }
    return x * std::pow(2 * static_cast<double>(x.shape()[axis]), -how.normalisation);
}

}  // namespace frit::array
