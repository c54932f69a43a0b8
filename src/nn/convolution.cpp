#include "nn/convolution.hpp"

#include "array/algebra.hpp"
#include "array/products.hpp"
#include "array/promotion.hpp"

namespace frit::nn {
namespace {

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

// The view with that axis as two: the groups, and the channels of one.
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

}  // namespace

NDArray convolve(const NDArray& input, const NDArray& weights, const Sliding& sliding,
                 int64_t groups) {
    const Windows windows = windows_for(input.shape(), weights.shape(), sliding, groups);
    const int rank = windows.spatial_rank();
    const NDArray sums = array::contract(
        images_over_domain(windows.of(input, 0), output_channel_axis, groups, rank),
        weights_over_domain(weights, groups), axis_bit(input_channel_axis) | tap_axes(rank));
    return array::reshape(sums, windows.output_shape(weights.shape()[0]));
}

NDArray convolution_input_gradient(const NDArray& gradient, const NDArray& weights,
                                   const Dims& input_shape, const Sliding& sliding,
                                   int64_t groups) {
    const Windows windows = windows_for(input_shape, weights.shape(), sliding, groups);
    windows.require_output(gradient, weights.shape()[0]);
    const int rank = windows.spatial_rank();
    return windows.spread(
        {gradient}, array::promote(gradient.dtype(), weights.dtype()),
        [&](const Windows::Phase& phase) {
            return array::contract(
                weights_over_domain(phase.taps_of(weights), groups),
                images_over_domain(phase.outputs[0], input_channel_axis, groups, rank),
                axis_bit(output_channel_axis) | tap_axes(rank));
        });
}

NDArray convolution_weight_gradient(const NDArray& gradient, const NDArray& input,
                                    const Dims& weight_shape, const Sliding& sliding,
                                    int64_t groups) {
    const Windows windows = windows_for(input.shape(), weight_shape, sliding, groups);
    windows.require_output(gradient, weight_shape[0]);
    const int rank = windows.spatial_rank();
    const NDArray sums =
        array::contract(images_over_domain(gradient, input_channel_axis, groups, rank),
                        images_over_domain(windows.of(input, 0), output_channel_axis, groups, rank),
                        axis_bit(batch_axis) | position_axes(rank));
    return array::reshape(sums, weight_shape);
}

}  // namespace frit::nn
