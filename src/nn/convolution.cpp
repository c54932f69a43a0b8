#include "nn/convolution.hpp"

#include "array/algebra.hpp"
#include "array/core/promotion.hpp"
#include "array/function.hpp"
#include "numpy/products.hpp"

namespace frit::nn {
namespace {

using array::GradientFlow;
using graph::all_axes;
using graph::axis_bit;
using graph::Layout;
using std::int64_t;

// All three products run over the axes: batch, group, output channel, input channel, the positions,
// the taps. They differ in which they sum.
constexpr int batch_axis = 0;
constexpr int output_channel_axis = 2;
constexpr int input_channel_axis = 3;
constexpr int first_position_axis = 4;

Windows windows_for(const Dims& input, const Dims& weights, const Sliding& sliding,
                    int64_t groups) {
    if (input.size() < 3 || weights.size() != input.size() || groups < 1 ||
        weights[0] % groups != 0 || input[1] % groups != 0 || input[1] / groups != weights[1]) {
        throw ValueError(
            text("convolution: an input of shape {} does not suit weights of shape {} in {} groups",
                 to_text(input), to_text(weights), groups));
    }
    array::check_shape(weights, DType::bool_);
    return {"convolution", input, select(weights, ~all_axes(2)), sliding};
}

// Returns a view with that axis split in two: the groups, and the channels of one group.
NDArray in_groups(const NDArray& array, int axis, int64_t groups) {
    Layout layout = array::expand_dims(array, {axis}).layout();
    layout.shape[axis] = groups;
    layout.shape[axis + 1] /= groups;
    layout.strides[axis] = layout.shape[axis + 1] * layout.strides[axis + 1];
    return array.view(std::move(layout));
}

// `lacking` is the axis of the channels that the images do not have.
NDArray images_over_domain(const NDArray& images, int lacking, int64_t groups, int spatial_rank) {
    Dims added{lacking};
    if (images.rank() == 2 + spatial_rank) {
        for (int axis = -spatial_rank; axis < 0; ++axis) added.push_back(axis);
    }
    return array::expand_dims(in_groups(images, 1, groups), added);
}

NDArray weights_over_domain(const NDArray& weights, int64_t groups) {
    Dims added{batch_axis};
    for (int axis = 0; axis < weights.rank() - 2; ++axis)
        added.push_back(first_position_axis + axis);
    return array::expand_dims(in_groups(weights, 0, groups), added);
}

graph::Axes position_axes(int spatial_rank) {
    return all_axes(spatial_rank) << first_position_axis;
}
graph::Axes tap_axes(int spatial_rank) { return position_axes(spatial_rank) << spatial_rank; }

NDArray weight_gradient(const NDArray& gradient, const NDArray& patches, const Dims& shape,
                        int64_t groups) {
    const int rank = shape.size() - 2;
    const NDArray sums =
        array::contract(images_over_domain(gradient, input_channel_axis, groups, rank),
                        images_over_domain(patches, output_channel_axis, groups, rank),
                        axis_bit(batch_axis) | position_axes(rank));
    return array::reshape(sums, shape);
}

}  // namespace

NDArray input_gradient(const NDArray& gradient, const NDArray& weights, const Dims& input_shape,
                       const Sliding& sliding, int64_t groups) {
    const Windows windows = windows_for(input_shape, weights.shape(), sliding, groups);
    const int rank = windows.spatial_rank();
    const DType dtype = array::promote(gradient.dtype(), weights.dtype());
    // An output that does not exist must not meet an infinite weight as a zero.
    const bool marks = graph::is_floating(dtype);
    const bool converts = marks && !graph::is_floating(gradient.dtype());
    return windows.spread(
        {converts ? array::as_dtype(gradient, dtype) : gradient}, dtype,
        [&](const Windows::Phase& phase) {
            return array::contract(
                weights_over_domain(phase.taps_of(weights), groups),
                images_over_domain(phase.outputs[0], input_channel_axis, groups, rank),
                axis_bit(output_channel_axis) | tap_axes(rank), phase.padding);
        },
        marks ? array::Padding::negative_zeros : array::Padding::none);
}

NDArray kernel_gradient(const NDArray& gradient, const NDArray& input, const Dims& shape,
                        const Sliding& sliding, int64_t groups) {
    const NDArray patches = windows_for(input.shape(), shape, sliding, groups).of(input, 0);
    return weight_gradient(gradient, cropped_like(gradient, patches), shape, groups);
}

NDArray cropped_like(const NDArray& outputs, NDArray by_window) {
    for (int axis = 2; axis < outputs.rank(); ++axis)
        by_window = array::slice_along(by_window, axis, {0, outputs.shape()[axis]});
    return by_window;
}

NDArray convolve(const NDArray& input, const NDArray& weights, const Sliding& sliding,
                 int64_t groups) {
    const Windows windows = windows_for(input.shape(), weights.shape(), sliding, groups);
    array::Function function("convolution", {input, weights});
    const int rank = windows.spatial_rank();
    const NDArray patches = windows.of(input, 0);
    const NDArray sums = array::contract(
        images_over_domain(patches, output_channel_axis, groups, rank),
        weights_over_domain(weights, groups), axis_bit(input_channel_axis) | tap_axes(rank));
    const auto rule = [=, shape = input.shape(), weights = saved(weights)](GradientFlow& flow) {
        const NDArray& g = flow.gradient();
        if (flow.wants(0)) flow.give(0, input_gradient(g, weights, shape, sliding, groups));
        if (flow.wants(1)) flow.give(1, weight_gradient(g, patches, weights.shape(), groups));
    };
    return function.returns(array::reshape(sums, windows.output_shape(weights.shape()[0])), rule);
}

NDArray convolve_transposed(const NDArray& input, const NDArray& weights, const Sliding& sliding,
                            const Dims& extra, int64_t groups) {
    const int rank = input.rank() - 2;
    const auto refuse = [&] {
        return ValueError(
            text("conv_transpose: an input of shape {} does not suit weights of shape {} in {} "
                 "groups, with "
                 "the stride {}, padding {}, dilation {} and output_padding {}",
                 to_text(input.shape()), to_text(weights.shape()), groups, to_text(sliding.stride),
                 to_text(sliding.padding), to_text(sliding.dilation), to_text(extra)));
    };
    if (rank < 1 || weights.rank() != input.rank() || weights.shape()[0] != input.shape()[1] ||
        groups < 1 || groups > input.shape()[1] || !is_valid(sliding, rank) ||
        extra.size() != rank) {
        throw refuse();
    }
    Dims shape{input.shape()[0], weights.shape()[1] * groups};
    for (int axis = 0; axis < rank; ++axis) {
        const int64_t stride = sliding.stride[axis];
        if (extra[axis] < 0 || extra[axis] >= std::max(stride, sliding.dilation[axis]))
            throw refuse();
        shape.push_back((input.shape()[2 + axis] - 1) * stride - 2 * sliding.padding[axis] +
                        (weights.shape()[2 + axis] - 1) * sliding.dilation[axis] + extra[axis] + 1);
        if (shape.back() < 1) throw refuse();
    }
    array::Function function("conv_transpose", {input, weights});
    const auto rule = [=, x = saved(input), weights = saved(weights)](GradientFlow& flow) {
        const NDArray& g = flow.gradient();
        if (flow.wants(0)) flow.give(0, cropped_like(x, convolve(g, weights, sliding, groups)));
        if (flow.wants(1)) flow.give(1, kernel_gradient(x, g, weights.shape(), sliding, groups));
    };
    return function.returns(input_gradient(input, weights, shape, sliding, groups), rule);
}

NDArray with_bias(const NDArray& images, const std::optional<NDArray>& bias) {
    if (!bias) return images;
    if (bias->shape() != Dims{images.shape()[1]}) {
        throw ValueError(text("convolution: a bias of shape {} for {} channels",
                              to_text(bias->shape()), images.shape()[1]));
    }
    return images + array::along(*bias, 1, images.rank());
}

}  // namespace frit::nn
