#include "scipy/interpolation.hpp"

#include <cmath>

#include "array/algebra.hpp"
#include "array/core/promotion.hpp"
#include "primitives/primitives.hpp"

namespace frit::array {
namespace {

using Edge = Spline::Mode;

// SciPy extends an image by this much where its prefilter has no exact boundary condition.
constexpr std::int64_t prefilter_margin = 12;

// The roots within the unit circle of the sampled B-splines, from the order 2 on. The larger root
// comes first (Unser, "Splines: a perfect fit for signal and image processing").
constexpr double poles[][2] = {{-0.17157287525380990, 0},
                               {-0.26794919243112270, 0},
                               {-0.36134122590022018, -0.013725429297339121},
                               {-0.43057534709997379, -0.043096288203264654}};

/// The prefilter's impulse response, as far as it counts in `dtype`. Unlike the usual recursion, it
/// gives each element independently of the others.
std::vector<double> prefilter_weights(int order, DType dtype) {
    const auto [large, small] = poles[order - 2];
    const double precision = graph::part_of(dtype) == DType::float64 ? 0x1p-53 : 0x1p-24;
    const int radius = static_cast<int>(std::log(precision) / std::log(-large));
    const auto response = [](double pole, int distance) {
        return (1 - pole) / (1 + pole) * std::pow(pole, std::abs(distance));
    };
    std::vector<double> weights(2 * radius + 1);
    for (int distance = 0; distance <= radius; ++distance) {
        double total = 0;
        for (int k = -radius; k <= radius; ++k)
            total += response(small, k) * response(large, distance - k);
        weights[radius - distance] = weights[radius + distance] = total;
    }
    return weights;
}

/// Whether the samples beyond an edge are all the same.
bool clamps(Edge mode) { return mode == Edge::nearest || mode == Edge::grid_constant; }

Boundary::Mode continuation_of(Edge mode) {
    if (mode == Edge::grid_wrap) return Boundary::Mode::wrap;
    return mode == Edge::reflect || mode == Edge::nearest ? Boundary::Mode::reflect
                                                          : Boundary::Mode::mirror;
}

/// Brings coordinates near the axis, to where the spline has the same value.
NDArray folded(const NDArray& x, std::int64_t length, const Spline& spline) {
    const std::int64_t last = length - 1;
    if (spline.mode == Edge::constant) return x;
    if (clamps(spline.mode)) return clamp(x, -2 * prefilter_margin, length + 2 * prefilter_margin);
    if (length == 1) return clamp(x, 0, 0);
    const auto modulo = [](const NDArray& value, std::int64_t period) {
        return value - period * apply("floor", {value / period});
    };
    if (spline.mode == Edge::grid_wrap) return modulo(x, length);
    if (spline.mode == Edge::wrap) {
        return where(x < 0, last - modulo(-x, last), where(x > last, modulo(x, last), x));
    }
    const std::int64_t repeated = spline.mode == Edge::reflect ? 1 : 0;
    const std::int64_t period = 2 * (last + repeated);
    const NDArray phase = modulo(where(x < 0, -x - repeated, x), period);
    return where(x < 0, where(phase > last + 0.5 * repeated, period - repeated - phase, phase),
                 where(phase >= length, period - repeated - phase, phase));
}

/// `index_within` for indices that are at most `reach` outside, which mostly needs no division.
NDArray sample_index(const NDArray& index, std::int64_t length, std::int64_t reach,
                     Boundary::Mode mode) {
    if (length <= reach || mode == Boundary::Mode::nearest)
        return index_within(index, length, mode);
    if (mode == Boundary::Mode::wrap)
        return where(index < 0, index + length, where(index >= length, index - length, index));
    const int repeated = mode == Boundary::Mode::reflect ? 1 : 0;
    return apply("minimum", {apply("maximum", {index, -repeated - index}),
                             2 * (length - 1) + repeated - index});
}

/// The B-splines that are not zero at a fraction `t` of a sample, by de Boor's recurrence.
std::vector<NDArray> basis_at(const NDArray& t, int order) {
    std::vector<NDArray> weights;
    if (order > 0) weights = {1 - t, t};
    for (int degree = 2; degree <= order; ++degree) {
        const NDArray part = t * (1.0 / degree);
        std::optional<NDArray> carried;
        for (int j = 0; j < degree; ++j) {
            const NDArray stays = weights[j] * ((j + 1.0) / degree - part);
            const NDArray moves = weights[j] * ((degree - j - 1.0) / degree + part);
            weights[j] = carried ? *carried + stays : stays;
            carried = moves;
        }
        weights.push_back(*carried);
    }
    return weights;
}

// A GPU has no 64-bit arithmetic of its own, and the indices are most of the work.
DType index_dtype(const NDArray& image) {
    return storage_size(image) < 1 << 29 ? DType::int32 : DType::int64;
}

/// The samples along one axis that each point depends on.
struct Taps {
    std::vector<NDArray> offsets;
    std::vector<NDArray> weights;  ///< none for the order 0
    std::vector<NDArray> inside;   ///< only for `grid_constant`
};

/// The image starts `margin` samples before the coordinate 0.
Taps taps_of(const NDArray& coordinates, const NDArray& image, int axis, std::int64_t margin,
             const Spline& spline, DType dtype) {
    const std::int64_t length = image.shape()[axis];
    const NDArray x = folded(coordinates, length - 2 * margin, spline);
    // Nothing is added to `x`, which would round it.
    NDArray whole = apply("floor", {x});
    NDArray fraction = x - whole;
    if (spline.order % 2 == 0) {
        const NDArray rounds_up = as_dtype(fraction >= 0.5, x.dtype());
        whole = whole + rounds_up;
        fraction = fraction + (0.5 - rounds_up);
    }
    const NDArray first = as_dtype(whole, index_dtype(image)) + margin;
    Taps taps{.weights = basis_at(as_dtype(fraction, graph::part_of(dtype)), spline.order)};
    const Boundary::Mode mode =
        clamps(spline.mode) ? Boundary::Mode::nearest : continuation_of(spline.mode);
    for (int tap = 0; tap <= spline.order; ++tap) {
        const NDArray index = first + (tap - spline.order / 2);
        taps.offsets.push_back(sample_index(index, length, spline.order + 2, mode) *
                               image.layout().strides[axis]);
        if (spline.mode == Edge::grid_constant)
            taps.inside.push_back((index >= 0) & (index < length));
    }
    return taps;
}

NDArray weighted_samples(const NDArray& image, std::span<const Taps> axes, const Input& place,
                         const Spline& spline, DType dtype) {
    const Taps& taps = axes[0];
    std::optional<NDArray> total;
    for (std::size_t tap = 0; tap < taps.offsets.size(); ++tap) {
        const NDArray next = place + taps.offsets[tap];
        NDArray term = axes.size() == 1
                           ? as_dtype(gather(image, as_dtype(next, DType::int64)), dtype)
                           : weighted_samples(image, axes.subspan(1), next, spline, dtype);
        if (!taps.inside.empty()) term = where(taps.inside[tap], term, spline.outside);
        if (!taps.weights.empty()) term = term * taps.weights[tap];
        total = total ? *total + term : term;
    }
    return *total;
}

/// Integers are rounded away from zero, and saturate.
NDArray rounded_to(const NDArray& values, DType dtype) {
    if (!graph::is_integer(dtype)) return as_dtype(values, dtype);
    const double end = std::ldexp(1, 8 * graph::size_of(dtype) - (graph::is_signed(dtype) ? 1 : 0));
    return as_dtype(clamp(values + apply("copysign", {0.5, values}),
                          graph::is_signed(dtype) ? -end : 0, std::nextafter(end, 0)),
                    dtype);
}

NDArray prefiltered(const NDArray& image, Axes axes, std::int64_t margin, const Spline& spline,
                    DType dtype) {
    NDArray coefficients = as_dtype(image, dtype);
    if (margin > 0) {
        Dims margins;
        for (int axis = 0; axis < image.rank(); ++axis)
            margins.push_back(graph::contains(axes, axis) ? margin : 0);
        coefficients = extended(coefficients, margins, margins,
                                spline.mode == Edge::nearest
                                    ? Boundary{Boundary::Mode::nearest}
                                    : Boundary{Boundary::Mode::constant, spline.outside});
    }
    for (int axis = 0; axis < image.rank(); ++axis) {
        if (graph::contains(axes, axis))
            coefficients = spline_coefficients(coefficients, axis, spline, dtype);
    }
    return coefficients;
}

}  // namespace

NDArray spline_coefficients(const NDArray& samples, int axis, const Spline& spline, DType result) {
    if (spline.order < 2 || samples.shape()[axis] == 1) return copy_as(samples, result);
    const DType dtype = filtering_dtype(samples.dtype(), result);
    return correlate_line(
        samples, Window::along(axis, samples.rank(), prefilter_weights(spline.order, dtype)),
        {continuation_of(spline.mode)}, result);
}

NDArray spline_at(const NDArray& image, std::span<const NDArray> coordinates, Axes axes,
                  const Spline& spline, bool prefilters, DType result) {
    const DType dtype = filtering_dtype(image.dtype(), result);
    const bool filters = prefilters && spline.order > 1;
    const std::int64_t margin = filters && clamps(spline.mode) ? prefilter_margin : 0;
    const NDArray coefficients = filters ? prefiltered(image, axes, margin, spline, dtype) : image;
    std::vector<Taps> taps;
    std::optional<NDArray> is_inside;
    for (int axis = 0; axis < image.rank(); ++axis) {
        const NDArray& given = coordinates[axis];
        if (!graph::contains(axes, axis)) {
            taps.push_back({{as_dtype(given, index_dtype(coefficients)) *
                             coefficients.layout().strides[axis]}});
            continue;
        }
        const NDArray x = as_dtype(given, promote(given.dtype(), graph::part_of(dtype)));
        taps.push_back(taps_of(x, coefficients, axis, margin, spline, dtype));
        if (spline.mode != Edge::constant) continue;
        const NDArray is_within = (x >= 0) & (x <= image.shape()[axis] - 1);
        is_inside = is_inside ? *is_inside & is_within : is_within;
    }
    const NDArray values =
        weighted_samples(coefficients, taps, coefficients.layout().offset, spline, dtype);
    return rounded_to(is_inside ? where(*is_inside, values, spline.outside) : values, result);
}

}  // namespace frit::array
