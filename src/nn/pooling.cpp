#include "nn/pooling.hpp"

#include <algorithm>
#include <cmath>

#include "array/algebra.hpp"
#include "array/function.hpp"
#include "nn/activations.hpp"
#include "numpy/folds.hpp"
#include "numpy/indexing.hpp"
#include "support/arithmetic.hpp"

namespace frit::nn {
namespace {

using namespace array;  // NOLINT(google-build-using-namespace): for its operators
using std::int64_t;

Windows windows_for(const Dims& shape, const NDArray& data, const Dims& kernel,
                    const Sliding& sliding) {
    require_floats("pooling", data);
    Windows windows("pooling", shape, kernel, sliding);
    for (int axis = 0; axis < kernel.size(); ++axis) {
        if (2 * sliding.padding[axis] <= kernel[axis]) continue;
        throw ValueError(text("pooling: the padding {} is more than half the kernel {}",
                              to_text(sliding.padding), to_text(kernel)));
    }
    return windows;
}

// Folds the last `rank` axes, which are the taps of a window. They are usually short, so they
// become the outer loop, and neighbouring results are computed side by side.
NDArray fold_taps(Op op, const NDArray& terms, int rank) {
    Dims order = c_order(terms.rank());
    const Dims taps = select(order, ~graph::all_axes(terms.rank() - rank));
    if (terms.shape().back() <= terms.shape()[terms.rank() - rank - 1]) {
        std::rotate(order.begin(), order.end() - rank, order.end());
    }
    return c_copy(
        reduce(op, copy_as(terms, terms.dtype(), &order), {{taps, false, terms.dtype()}}));
}

NDArray with_tap_axes(const NDArray& output) {
    Dims added;
    for (int axis = 2 - output.rank(); axis < 0; ++axis) added.push_back(axis);
    return expand_dims(output, added);
}

// Ones, for one channel of one image.
NDArray plane_like(Engine& engine, Dims shape, DType dtype) {
    shape[0] = shape[1] = 1;
    return full(engine, shape, 1, dtype);
}

// What each window is divided by.
NDArray counts(const NDArray& like, const Dims& input_shape, const Dims& kernel, Sliding sliding,
               bool counts_padding) {
    Engine& engine = like.engine();
    const Windows windows("pooling", input_shape, kernel, sliding);
    if (!windows.leave_image() || (counts_padding && !sliding.ceil_mode)) {
        return full(engine, {}, kernel.product(), like.dtype());
    }
    const NDArray inside = plane_like(engine, input_shape, like.dtype());
    if (!counts_padding) return fold_taps("add", windows.of(inside, 0), kernel.size());
    // The padding counts, but not what a last window has beyond it.
    const NDArray wider = padded(inside, sliding.padding, sliding.padding, 1);
    sliding.padding = Dims::filled(kernel.size(), 0);
    const NDArray all = fold_taps(
        "add", Windows("pooling", wider.shape(), kernel, sliding).of(wider, 0), kernel.size());
    Dims shape = windows.output_shape(1);
    shape[0] = 1;
    return all.view({shape, all.layout().strides, all.layout().offset});
}

NDArray tap_numbers(const NDArray& beside, const Dims& kernel) {
    return reshape(as_dtype(count_to(beside, kernel.product()), DType::int32), kernel);
}

NDArray first_maxima(const Windows& windows, const NDArray& elements, const NDArray& maxima) {
    NDArray wins = equal(elements, with_tap_axes(maxima)) | is_nan(elements);
    if (windows.leave_image())
        wins = wins &
               windows.of(plane_like(maxima.engine(), windows.image_shape(), DType::bool_), false);
    const Dims& kernel = windows.kernel();
    return fold_taps("minimum", where(wins, tap_numbers(maxima, kernel), INT32_MAX), kernel.size());
}

}  // namespace

Maxima find_maxima(const NDArray& input, const Dims& kernel, const Sliding& sliding) {
    const Windows windows = windows_for(input.shape(), input, kernel, sliding);
    const NDArray elements = windows.of(input, -HUGE_VAL);
    const NDArray maxima = fold_taps("maximum", elements, kernel.size());
    return {maxima, first_maxima(windows, elements, maxima)};
}

NDArray max_pool_gradient(const NDArray& gradient, const Windows& windows, const NDArray& winners) {
    const NDArray taps = tap_numbers(gradient, windows.kernel());
    if (windows.tile_image())
        return windows.image_of(
            where(equal(with_tap_axes(winners), taps), with_tap_axes(gradient), 0));
    return windows.spread({gradient, winners}, gradient.dtype(), [&](const Windows::Phase& phase) {
        return fold_taps("add",
                         where(equal(phase.outputs[1], phase.taps_of(taps)), phase.outputs[0], 0),
                         taps.rank());
    });
}

NDArray average_pool_gradient(const NDArray& gradient, const Dims& input_shape, const Dims& kernel,
                              const Sliding& sliding, bool counts_padding) {
    const Windows windows = windows_for(input_shape, gradient, kernel, sliding);
    const NDArray shares =
        gradient / counts(gradient, input_shape, kernel, sliding, counts_padding);
    if (windows.tile_image()) return windows.image_of(with_tap_axes(shares));
    return windows.spread({shares}, gradient.dtype(), [&](const Windows::Phase& phase) {
        return fold_taps("add", phase.outputs[0], kernel.size());
    });
}

NDArray max_pool(const NDArray& input, const Dims& kernel, const Sliding& sliding) {
    const Windows windows = windows_for(input.shape(), input, kernel, sliding);
    array::Function function("max_pool", {input});
    const NDArray elements = windows.of(input, -HUGE_VAL);
    const NDArray maxima = fold_taps("maximum", elements, kernel.size());
    return function.returns(maxima, [=, maxima = saved(maxima)](GradientFlow& flow) {
        flow.give(0, max_pool_gradient(flow.gradient(), windows,
                                       first_maxima(windows, elements, maxima)));
    });
}

NDArray average_pool(const NDArray& input, const Dims& kernel, const Sliding& sliding,
                     bool counts_padding) {
    if (graph::is_half(input.dtype())) {  // in which neither sums nor counts fit
        return as_dtype(
            average_pool(as_dtype(input, DType::float32), kernel, sliding, counts_padding),
            input.dtype());
    }
    const Windows windows = windows_for(input.shape(), input, kernel, sliding);
    array::Function function("average_pool", {input});
    const auto rule = [=, shape = input.shape()](GradientFlow& flow) {
        flow.give(0,
                  average_pool_gradient(flow.gradient(), shape, kernel, sliding, counts_padding));
    };
    return function.returns(fold_taps("add", windows.of(input, 0), kernel.size()) /
                                counts(input, input.shape(), kernel, sliding, counts_padding),
                            rule, array::Saves::nothing);
}

// If the windows along an axis differ in length, each is first gathered to the length of the
// longest.
NDArray adaptive_pool(const NDArray& input, const Dims& extents, bool by_maximum) {
    require_floats("adaptive pooling", input);
    const int rank = extents.size();
    if (input.rank() != rank + 2 || select(input.shape(), ~graph::all_axes(2)).product() == 0 ||
        std::ranges::any_of(extents,
                            [](int64_t extent) { return extent < 1 || extent > INT32_MAX; })) {
        throw ValueError(text("adaptive pooling: cannot make {} of an input of shape {}",
                              to_text(extents), to_text(input.shape())));
    }
    NDArray even = input;
    Dims kernel;
    for (int axis = 0; axis < rank; ++axis) {
        const int64_t from = input.shape()[2 + axis];
        const int64_t to = extents[axis];
        kernel.push_back(from % to == 0 ? from / to : divide_up(from, to) + 1);
        if (from % to == 0) continue;
        const NDArray windows = expand_dims(count_to(input, to), {1});
        const NDArray starts = floor_divide(windows * from, to);
        const NDArray ends = floor_divide((windows + 1) * from + (to - 1), to);
        const NDArray places = starts + count_to(input, kernel.back());
        even = take(even, flatten(apply("minimum", {places, ends - 1})), 2 + axis);
        if (by_maximum) continue;
        const auto spread = [&](const NDArray& each) {
            return along(flatten(broadcast_to(each, places.shape())), 2 + axis, input.rank());
        };
        const NDArray weights = kernel.back() / as_dtype(ends - starts, input.dtype());
        even = where(spread(places < ends), even * spread(weights), 0);
    }
    const Sliding sliding{kernel, Dims::filled(rank, 0), Dims::filled(rank, 1)};
    return by_maximum ? max_pool(even, kernel, sliding) : average_pool(even, kernel, sliding, true);
}

}  // namespace frit::nn
