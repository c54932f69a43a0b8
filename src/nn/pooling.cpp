#include "nn/pooling.hpp"

#include <algorithm>
#include <cmath>

#include "array/algebra.hpp"
#include "array/folds.hpp"

namespace frit::nn {
namespace {

using namespace array;  // NOLINT(google-build-using-namespace): for its operators

Windows windows_for(const Dims& shape, DType dtype, const Dims& kernel, const Sliding& sliding) {
    if (!graph::is_floating(dtype))
        throw TypeError(text("pooling: needs floats, not {}", graph::name_of(dtype)));
    Windows windows("pooling", shape, kernel, sliding);
    for (int axis = 0; axis < kernel.size(); ++axis) {
        if (2 * sliding.padding[axis] <= kernel[axis]) continue;
        throw ValueError(text("pooling: the padding {} is more than half the kernel {}",
                              to_text(sliding.padding), to_text(kernel)));
    }
    return windows;
}

// Over the last `rank` axes. They are short, so they run outside, and neighbouring results side by
// side.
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

}  // namespace

NDArray max_pool(const NDArray& input, const Dims& kernel, const Sliding& sliding) {
    const Windows windows = windows_for(input.shape(), input.dtype(), kernel, sliding);
    return fold_taps("maximum", windows.of(input, -HUGE_VAL), kernel.size());
}

NDArray max_pool_gradient(const NDArray& gradient, const NDArray& input, const Dims& kernel,
                          const Sliding& sliding) {
    const Windows windows = windows_for(input.shape(), input.dtype(), kernel, sliding);
    windows.require_output(gradient, input.shape()[1]);
    const int rank = kernel.size();
    const NDArray elements = windows.of(input, -HUGE_VAL);
    NDArray wins =
        equal(elements, with_tap_axes(fold_taps("maximum", elements, rank))) | is_nan(elements);
    if (windows.leave_image())
        wins = wins & windows.of(plane_like(input.engine(), input.shape(), DType::bool_), false);
    const NDArray taps = reshape(as_dtype(count_to(input, kernel.product()), DType::int32), kernel);
    const NDArray winners = fold_taps("minimum", where(wins, taps, INT32_MAX), rank);
    return windows.spread({gradient, winners}, gradient.dtype(), [&](const Windows::Phase& phase) {
        return fold_taps(
            "add", where(equal(phase.outputs[1], phase.taps_of(taps)), phase.outputs[0], 0), rank);
    });
}

NDArray average_pool(const NDArray& input, const Dims& kernel, const Sliding& sliding,
                     bool counts_padding) {
    const Windows windows = windows_for(input.shape(), input.dtype(), kernel, sliding);
    return fold_taps("add", windows.of(input, 0), kernel.size()) /
           counts(input, input.shape(), kernel, sliding, counts_padding);
}

NDArray average_pool_gradient(const NDArray& gradient, const Dims& input_shape, const Dims& kernel,
                              const Sliding& sliding, bool counts_padding) {
    const Windows windows = windows_for(input_shape, gradient.dtype(), kernel, sliding);
    windows.require_output(gradient, input_shape[1]);
    const NDArray shares =
        gradient / counts(gradient, input_shape, kernel, sliding, counts_padding);
    return windows.spread({shares}, gradient.dtype(), [&](const Windows::Phase& phase) {
        return fold_taps("add", phase.outputs[0], kernel.size());
    });
}

}  // namespace frit::nn
