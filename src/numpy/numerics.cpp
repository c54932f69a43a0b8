#include "numpy/numerics.hpp"

#include <cmath>

#include "array/algebra.hpp"
#include "array/complex.hpp"
#include "array/core/promotion.hpp"
#include "array/writes.hpp"
#include "numpy/indexing.hpp"
#include "numpy/reductions.hpp"
#include "numpy/sorting.hpp"

namespace frit::array {
namespace {

constexpr std::int64_t most_taps_unrolled = 16;

void require_vector(const char* function, const NDArray& array) {
    if (array.rank() == 1 && array.size() > 0) return;
    throw ValueError(text("{}: needs vectors with elements, not the shape {}", function,
                          to_text(array.shape())));
}

// The slope at `a` of the parabola through three values, which are `near` and then `far` apart.
NDArray slope_at_end(const NDArray& a, const NDArray& b, const NDArray& c, const NDArray& near,
                     const NDArray& far) {
    const NDArray both = near + far;
    return -(2 * near + far) / (near * both) * a + both / (near * far) * b -
           near / (far * both) * c;
}

bool is_weak_real(const Input& input) {
    return !input.array() && !input.number().own_dtype() &&
           input.number().category() != graph::Category::complex;
}

}  // namespace

NDArray difference(const NDArray& array, std::int64_t times, int axis) {
    if (times < 0) throw ValueError(text("diff: order must be non-negative but got {}", times));
    const Op op = array.dtype() == DType::bool_ ? Op("not_equal") : Op("subtract");
    NDArray result = array;
    for (; times > 0 && result.shape()[axis] > 0; --times) {
        result = apply(op, {slice_along(result, axis, {1}), slice_along(result, axis, {0, -1})});
    }
    return result;
}

NDArray gradient(const NDArray& array, const NDArray& spacing, int axis, int edge_order) {
    const std::int64_t length = array.shape()[axis];
    if (edge_order > 2 || length < edge_order + 1) {
        throw ValueError(
            text("gradient: an edge_order of {} on an axis of {} elements", edge_order, length));
    }
    const bool even = spacing.rank() == 0;
    if (!even && spacing.shape() != Dims{length}) {
        throw ValueError(text("gradient: coordinates of shape {} for an axis of {} elements",
                              to_text(spacing.shape()), length));
    }
    const DType dtype = average_dtype(array, {});
    const NDArray values = as_dtype(array, dtype);
    const NDArray steps =
        even ? as_dtype(spacing, graph::part_of(dtype))
             : along(difference(as_dtype(spacing, average_dtype(spacing, {})), 1, 0), axis,
                     array.rank());
    const auto y = [&](std::int64_t start, std::int64_t stop) {
        return slice_along(values, axis, {start, stop});
    };
    const auto h = [&](std::int64_t start, std::int64_t stop) {
        return even ? steps : slice_along(steps, axis, {start, stop});
    };
    const std::int64_t n = length;
    const NDArray before = h(0, n - 2);
    const NDArray after = h(1, n - 1);
    NDArray result = copy_as(values, dtype);
    NDArray inside = (y(2, n) - y(0, n - 2)) / (2 * before);
    if (!even) {  // NumPy keeps that formula for coordinates that are evenly spaced
        inside = where(all(equal(steps, h(0, 1)), {}), inside,
                       -after / (before * (before + after)) * y(0, n - 2) +
                           (after - before) / (before * after) * y(1, n - 1) +
                           before / (after * (before + after)) * y(2, n));
    }
    assign(slice_along(result, axis, {1, -1}), inside);
    assign(slice_along(result, axis, {0, 1}),
           edge_order == 1 ? (y(1, 2) - y(0, 1)) / h(0, 1)
                           : slope_at_end(y(0, 1), y(1, 2), y(2, 3), h(0, 1), h(1, 2)));
    assign(slice_along(result, axis, {-1}),
           edge_order == 1 ? (y(n - 1, n) - y(n - 2, n - 1)) / h(n - 2, n - 1)
                           : -slope_at_end(y(n - 1, n), y(n - 2, n - 1), y(n - 3, n - 2),
                                           h(n - 2, n - 1), h(n - 3, n - 2)));
    return result;
}

NDArray interpolate(const NDArray& x, const NDArray& points, const NDArray& values,
                    const std::optional<NDArray>& left, const std::optional<NDArray>& right) {
    require_vector("interp", points);
    if (points.shape() != values.shape()) {
        throw ValueError(text("interp: xp and fp have the shapes {} and {}",
                              to_text(points.shape()), to_text(values.shape())));
    }
    if (graph::is_complex(x.dtype()) || graph::is_complex(points.dtype())) {
        throw TypeError("interp: x and xp must be real");
    }
    const NDArray at = as_dtype(x, DType::float64);
    const NDArray xs = as_dtype(points, DType::float64);
    const NDArray ys = as_dtype(values, promote(values.dtype(), DType::float64));
    const NDArray low = clamp(search_sorted(xs, at, true) - 1, 0, xs.size() - 1);
    const NDArray high = apply("minimum", {low + 1, xs.size() - 1});
    const NDArray x0 = take(xs, low, 0);
    const NDArray y0 = take(ys, low, 0);
    const NDArray x1 = take(xs, high, 0);
    const NDArray y1 = take(ys, high, 0);
    const NDArray slope = (y1 - y0) / where(equal(low, high), 1, x1 - x0);
    NDArray result = slope * (at - x0) + y0;
    // An infinite value gives NaN from one side only.
    result = where(is_nan(result), where(equal(y0, y1), y0, slope * (at - x1) + y1), result);
    result = where(equal(at, x0), y0, result);
    result = where(at < element_along(xs, 0, 0), left.value_or(element_along(ys, 0, 0)), result);
    result = where(at > element_along(xs, 0, -1), right.value_or(element_along(ys, 0, -1)), result);
    return as_dtype(where(is_nan(at), at, result), ys.dtype()).as_result();
}

NDArray convolve(const NDArray& first, const NDArray& second, std::string_view mode) {
    require_vector("convolve", first);
    require_vector("convolve", second);
    if (second.size() > first.size()) return convolve(second, first, mode);
    const std::int64_t n = first.size();
    const std::int64_t taps = second.size();
    if (mode != "full" && mode != "same" && mode != "valid") {
        throw ValueError(text("mode must be one of 'valid', 'same', or 'full' (got '{}')", mode));
    }
    const std::int64_t before = mode == "full" ? taps - 1 : mode == "same" ? taps / 2 : 0;
    const std::int64_t count = mode == "full" ? n + taps - 1 : mode == "same" ? n : n - taps + 1;
    const DType dtype = promote(first.dtype(), second.dtype());
    const DType wide = graph::widened(dtype);
    const NDArray padded = full(first.engine(), {count + taps - 1}, 0, wide);
    assign(slice_along(padded, 0, {before, before + n}), first);
    const NDArray weights = as_dtype(slice_along(second, 0, {.step = -1}), wide);
    // A zero that only pads must not meet an infinite weight.
    const auto terms = [&](const NDArray& values, const NDArray& factors, const NDArray& places) {
        NDArray products = values * factors;
        if (!graph::is_inexact(wide) || mode == "valid") return products;
        return where((places >= before) & (places < before + n), products, 0);
    };
    const NDArray starts = count_to(first, count);
    if (taps > most_taps_unrolled) {
        const NDArray windows = padded.view({{count, taps}, {1, 1}});
        const NDArray places = expand_dims(starts, {1}) + count_to(first, taps);
        return as_dtype(sum(terms(windows, weights, places), {Dims{1}, false, wide}), dtype);
    }
    NDArray total = full(first.engine(), {}, 0, wide);
    for (std::int64_t tap = 0; tap < taps; ++tap) {
        total = total + terms(slice_along(padded, 0, {tap, tap + count}),
                              element_along(weights, 0, tap), starts + tap);
    }
    return as_dtype(total, dtype);
}

NDArray is_close(const Input& a, const Input& b, const Input& relative,
                 const Input& absolute_tolerance, bool equal_nan) {
    if (a.array() && is_weak_real(b) && is_weak_real(relative) &&
        is_weak_real(absolute_tolerance)) {
        // As in NumPy, Python's numbers do not widen the array's dtype.
        const double other = b.number().real();
        const double allowed =
            absolute_tolerance.number().real() + relative.number().real() * std::abs(other);
        if (std::isfinite(other)) return (absolute(a - other) <= allowed) | equal(a, other);
        return equal_nan && std::isnan(other) ? is_nan(*a.array()) : equal(a, other);
    }
    const NDArray gap = absolute(a - b * 1.0);
    const NDArray allowed = absolute_tolerance + relative * absolute(b * 1.0);
    const NDArray close = ((gap <= allowed) & apply("isfinite", {b})) | equal(a, b);
    return equal_nan ? close | (apply("isnan", {a}) & apply("isnan", {b})) : close;
}

NDArray round(const NDArray& array, std::int64_t decimals) {
    const DType dtype = array.dtype();
    if (graph::is_complex(dtype)) {
        return complex_of(round(real_of(array), decimals), round(imaginary_of(array), decimals),
                          dtype)
            .as_result();
    }
    if (graph::is_integer(dtype) && decimals >= 0) return copy_as(array, dtype).as_result();
    if (decimals == 0) return apply("rint", {array});
    const double scale = std::pow(10.0, std::abs(static_cast<double>(decimals)));
    const NDArray rounded = decimals > 0 ? apply("rint", {array * scale}) / scale
                                         : apply("rint", {array / scale}) * scale;
    return lying_in(fortran_or_c_order(array), as_dtype(rounded, dtype)).as_result();
}

}  // namespace frit::array
