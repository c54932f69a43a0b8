#include "aten/promotion.hpp"
#include "numpy/indexing.hpp"
#include "numpy/joining.hpp"

// Interpolation, and padding from the image itself. Along each spatial axis in turn, an output is a
// weighted sum of a few inputs. The gradient adds the same terms back to those inputs.
namespace frit::aten {
namespace {

struct Tap {
    NDArray places;  ///< one for each output
    std::optional<NDArray> weights;
};
using Taps = std::vector<Tap>;

NDArray weighted(const NDArray& x, const Tap& tap, int axis) {
    return tap.weights ? x * along(*tap.weights, axis, x.rank()) : x;
}

NDArray resampled(const NDArray& x, const Taps& taps, int axis) {
    NDArray sums = weighted(take(x, taps[0].places, axis), taps[0], axis);
    for (const Tap& tap : std::span(taps).subspan(1))
        sums = sums + weighted(take(x, tap.places, axis), tap, axis);
    return sums;
}

NDArray spread_back(const NDArray& g, const Taps& taps, int axis, int64_t extent) {
    Dims shape = g.shape();
    require(shape[axis] == taps[0].places.size());
    shape[axis] = extent;
    NDArray sums = full(g.engine(), shape, 0, g.dtype());
    for (const Tap& tap : taps) {
        apply_at("add", sums, key_along(axis, tap.places), weighted(g, tap, axis));
    }
    return sums;
}

/// `taps_for` takes a spatial axis and the input's extent there. With `input_shape`, `x` is the
/// output's gradient.
template <class Function>
NDArray along_each_axis(NDArray x, int rank, const Dims& input_shape, const Function& taps_for) {
    const Dims shape = input_shape.empty() ? x.shape() : input_shape;
    require(shape.size() == x.rank() && x.rank() > rank && x.rank() <= rank + 2 &&
            shape.product() > 0);
    for (int spatial = 0; spatial < rank; ++spatial) {
        const int axis = x.rank() - rank + spatial;
        const Taps taps = taps_for(spatial, shape[axis]);
        x = input_shape.empty() ? resampled(x, taps, axis)
                                : spread_back(x, taps, axis, shape[axis]);
    }
    return x;
}

enum class Interpolation : std::uint8_t { nearest, nearest_exact, linear, cubic };

struct Resizing {
    Interpolation kind;
    int64_t from;
    int64_t to;
    double factor;  ///< as the user gave it, or 0
    bool aligns_corners;
};

// Keys' cubic convolution, with PyTorch's parameter.
NDArray cubic_weight(const NDArray& distance, bool is_near) {
    constexpr double steepness = -0.75;
    if (is_near) return ((steepness + 2) * distance - (steepness + 3)) * distance * distance + 1;
    return (((distance - 5) * distance + 8) * distance - 4) * steepness;
}

Taps taps_of(const Resizing& how, const NDArray& like, DType dtype) {
    const auto [kind, from, to, factor, aligns_corners] = how;
    // With such extents, whether the CPU heeds a factor that gives others depends on its kernel.
    require(to > 0 &&
            (factor <= 0 || factor * static_cast<double>(from) == static_cast<double>(to) ||
             (to != from && (to != 2 * from || kind != Interpolation::nearest))));
    const NDArray outputs = as_dtype(count_to(like, to), dtype);
    const auto inside = [last = from - 1](const NDArray& places) {
        return clamp(as_dtype(places, DType::int64), 0, last);
    };
    double step = factor > 0 ? 1 / factor : static_cast<double>(from) / static_cast<double>(to);
    if (kind == Interpolation::nearest) return {{inside(outputs * step)}};
    if (kind == Interpolation::nearest_exact) return {{inside((outputs + 0.5) * step)}};
    if (aligns_corners)
        step = to > 1 ? static_cast<double>(from - 1) / static_cast<double>(to - 1) : 0;
    NDArray position = aligns_corners ? outputs * step : (outputs + 0.5) * step - 0.5;
    if (kind == Interpolation::linear) position = apply("maximum", {position, 0});
    const NDArray below = of("floor", position);
    const NDArray t = position - below;
    if (kind == Interpolation::linear) return {{inside(below), 1 - t}, {inside(below + 1), t}};
    return {{inside(below - 1), cubic_weight(t + 1, false)},
            {inside(below), cubic_weight(t, true)},
            {inside(below + 1), cubic_weight(1 - t, true)},
            {inside(below + 2), cubic_weight(2 - t, false)}};
}

/// After the tensor come the output's extents, for a gradient the input's shape, `align_corners` if
/// the kind has it, and the factors.
Results resized(const Arguments& a, Interpolation kind, int rank, bool is_gradient) {
    const NDArray x = a.floats(0);
    const Dims extents = a.dims(1);
    require(extents.size() == rank && x.rank() == rank + 2);
    const bool is_smooth = kind >= Interpolation::linear;
    const std::size_t options = is_gradient ? 3 : 2;
    const auto taps_for = [&](int axis, int64_t from) {
        const Resizing how{kind, from, extents[axis], a.real(options + (is_smooth ? 1 : 0) + axis),
                           is_smooth && a.flag(options)};
        return taps_of(how, x, is_smooth ? x.dtype() : DType::float32);
    };
    const Dims input_shape = is_gradient ? a.dims(2) : Dims();
    return as_dtype(along_each_axis(x, rank, input_shape, taps_for), dtype_of(a[0]));
}

/// The widths start at the last axis.
Results padded(const Arguments& a, std::string_view mode, int rank, bool is_gradient) {
    const NDArray x = is_gradient ? a.floats(0) : a.tensor(0);
    const Dims widths = a.dims(is_gradient ? 2 : 1);
    require(widths.size() == 2 * rank && x.dtype() != DType::bool_);
    const auto taps_for = [&](int axis, int64_t from) -> Taps {
        const int64_t before = widths[2 * (rank - 1 - axis)];
        const int64_t after = widths[2 * (rank - 1 - axis) + 1];
        require(before + from + after > 0 && (mode == "edge" || std::max(before, after) < from));
        return {{index_within(count_to(x, before + from + after) - before, from, mode)}};
    };
    const Dims input_shape = is_gradient ? a.tensor(1).shape() : Dims();
    return as_dtype(along_each_axis(x, rank, input_shape, taps_for), dtype_of(a[0]));
}

}  // namespace

void add_resampling(Operators& all) {
    const auto add = [&](const std::string& name, auto kernel, auto kind, int rank) {
        all.push_back({name, [=](const Arguments& a) { return kernel(a, kind, rank, false); }});
        all.push_back(
            {name + "_backward", [=](const Arguments& a) { return kernel(a, kind, rank, true); }});
    };
    constexpr std::array linear{"upsample_linear1d", "upsample_bilinear2d", "upsample_trilinear3d"};
    for (const int rank : {1, 2, 3}) {
        add(text("upsample_nearest{}d", rank), resized, Interpolation::nearest, rank);
        add(text("_upsample_nearest_exact{}d", rank), resized, Interpolation::nearest_exact, rank);
        add(linear[rank - 1], resized, Interpolation::linear, rank);
        add(text("reflection_pad{}d", rank), padded, "reflect", rank);
        add(text("replication_pad{}d", rank), padded, "edge", rank);
    }
    add("upsample_bicubic2d", resized, Interpolation::cubic, 2);
}

}  // namespace frit::aten
