#include "aten/promotion.hpp"
#include "nn/convolution.hpp"
#include "nn/pooling.hpp"
#include "numpy/reductions.hpp"

// Convolution and pooling.
namespace frit::aten {
namespace {

/// One number stands for all axes.
Dims for_each_axis(const Dims& given, int rank) {
    require(given.size() == 1 || given.size() == rank);
    return given.size() == rank ? given : Dims::filled(rank, given[0]);
}

/// The stride is at `first`, and then come the other options in ATen's order.
struct Convolution {
    Convolution(const Arguments& a, std::size_t images, std::size_t first)
        : input(a.tensor(images)),
          weights(a.tensor(images + 1)),
          sliding{for_each_axis(a.dims(first), input.rank() - 2),
                  for_each_axis(a.dims(first + 1), input.rank() - 2),
                  for_each_axis(a.dims(first + 2), input.rank() - 2)},
          is_transposed(a.flag(first + 3)),
          groups(a.integer(first + 5)) {
        require(input.dtype() == weights.dtype() && graph::is_floating(input.dtype()));
    }

    NDArray input;
    NDArray weights;
    nn::Sliding sliding;
    bool is_transposed;
    int64_t groups;
};

Results convolve(const Arguments& a) {
    const auto [input, weights, sliding, is_transposed, groups] = Convolution(a, 0, 3);
    require(!a.has(2) || dtype_of(a[2]) == input.dtype());
    const NDArray sums =
        is_transposed ? nn::convolve_transposed(input, weights, sliding,
                                                for_each_axis(a.dims(7), input.rank() - 2), groups)
                      : nn::convolve(input, weights, sliding, groups);
    return nn::with_bias(sums, a.has(2) ? std::optional(a.tensor(2)) : std::nullopt);
}

Results gradients_of_convolution(const Arguments& a) {
    const auto [input, weights, sliding, is_transposed, groups] = Convolution(a, 1, 4);
    const NDArray g = a.tensor(0, input.dtype());
    const NDArray& images = is_transposed ? g : input;
    const NDArray& outputs = is_transposed ? input : g;
    const nn::Windows windows("convolution", images.shape(),
                              select(weights.shape(), ~graph::all_axes(2)), sliding);
    require(is_transposed ? g.shape()[0] == input.shape()[0]
                          : g.shape() == windows.output_shape(weights.shape()[0]));
    const Dims wanted = a.dims(10);
    std::array<std::optional<NDArray>, 3> made;
    if (wanted[0] != 0) {
        made[0] = is_transposed ? nn::cropped_like(input, nn::convolve(g, weights, sliding, groups))
                                : nn::input_gradient(g, weights, input.shape(), sliding, groups);
    }
    if (wanted[1] != 0) {
        made[1] = nn::kernel_gradient(outputs, images, weights.shape(), sliding, groups);
    }
    if (wanted[2] != 0) made[2] = sum(g, {select(c_order(g.rank()), ~graph::axis_bit(1))});
    return {made[0], made[1], made[2]};
}

/// The images are at `place`, and then come the kernel, the stride and the padding.
struct Pooling {
    Pooling(const Arguments& a, std::size_t place, int spatial_rank, bool has_dilation)
        : rank(spatial_rank),
          has_batch(a.tensor(place).rank() == rank + 2),
          input(batched(a.tensor(place))),
          kernel(for_each_axis(a.dims(place + 1), rank)),
          sliding{a.dims(place + 2).empty() ? kernel : for_each_axis(a.dims(place + 2), rank),
                  for_each_axis(a.dims(place + 3), rank),
                  has_dilation ? for_each_axis(a.dims(place + 4), rank) : Dims::filled(rank, 1),
                  a.flag(place + (has_dilation ? 5 : 4))} {
        require(input.rank() == rank + 2 && plane_size() > 0 && plane_size() < (1 << 30));
    }

    int64_t plane_size() const { return select(input.shape(), ~graph::all_axes(2)).product(); }
    NDArray batched(const NDArray& x) const { return has_batch ? x : expand_dims(x, {0}); }
    NDArray as_given(const NDArray& x) const { return has_batch ? x : element_along(x, 0, 0); }

    /// Turns means of whole windows into quotients by the argument at `place`, if there is one.
    NDArray with_divisor(const NDArray& means, const Arguments& a, std::size_t place) const {
        if (!a.has(place)) return means;
        require(!sliding.ceil_mode && a.integer(place) != 0);
        return means * (static_cast<double>(kernel.product()) / a.real(place));
    }

    /// The int32 position in the image at which each window starts, along a spatial axis.
    NDArray starts(const NDArray& outputs, int axis) const {
        const NDArray windows =
            as_dtype(count_to(outputs, outputs.shape()[2 + axis]), DType::int32);
        return along(windows * sliding.stride[axis] - sliding.padding[axis], 2 + axis, rank + 2);
    }

    int rank;
    bool has_batch;
    NDArray input;
    Dims kernel;
    nn::Sliding sliding;
};

// PyTorch numbers the maxima by their places in the image, and Frit by those in their windows.
template <int rank>
Results max_pool(const Arguments& a) {
    const Pooling how(a, 0, rank, true);
    const auto [values, taps] = nn::find_maxima(how.input, how.kernel, how.sliding);
    NDArray rest = taps;
    NDArray places = full(taps.engine(), {}, 0, DType::int32);
    int64_t stride = 1;
    for (int axis = rank - 1; axis >= 0; --axis) {
        const NDArray above = floor_divide(rest, how.kernel[axis]);
        const NDArray tap = axis == 0 ? rest : rest - above * how.kernel[axis];
        places = places + (how.starts(taps, axis) + tap * how.sliding.dilation[axis]) * stride;
        stride *= how.input.shape()[2 + axis];
        rest = above;
    }
    return {how.as_given(values), how.as_given(as_dtype(places, DType::int64))};
}

template <int rank>
Results gradient_of_max_pool(const Arguments& a) {
    const Pooling how(a, 1, rank, true);
    const nn::Windows windows("pooling", how.input.shape(), how.kernel, how.sliding);
    const NDArray g = how.batched(a.tensor(0));
    NDArray rest = how.batched(a.tensor(7, DType::int32));
    require(g.shape() == windows.output_shape(g.shape()[1]) && rest.shape() == g.shape());
    NDArray taps = full(g.engine(), {}, 0, DType::int32);
    int64_t stride = 1;
    for (int axis = rank - 1; axis >= 0; --axis) {
        const int64_t extent = how.input.shape()[2 + axis];
        const NDArray above = floor_divide(rest, extent);
        const NDArray offset = (axis == 0 ? rest : rest - above * extent) - how.starts(g, axis);
        const int64_t dilation = how.sliding.dilation[axis];
        taps = taps + (dilation == 1 ? offset : floor_divide(offset, dilation)) * stride;
        stride *= how.kernel[axis];
        rest = above;
    }
    return how.as_given(nn::max_pool_gradient(g, windows, taps));
}

template <int rank>
Results average_pool(const Arguments& a) {
    const Pooling how(a, 0, rank, false);
    const NDArray means =
        nn::average_pool(how.input, how.kernel, how.sliding, a.flag(5) || a.has(6));
    return how.as_given(how.with_divisor(means, a, 6));
}

template <int rank>
Results gradient_of_average_pool(const Arguments& a) {
    const Pooling how(a, 1, rank, false);
    const NDArray wide = nn::average_pool_gradient(how.batched(a.floats(0)), how.input.shape(),
                                                   how.kernel, how.sliding, a.flag(6) || a.has(7));
    return how.as_given(as_dtype(how.with_divisor(wide, a, 7), how.input.dtype()));
}

template <int rank>
Results adaptive_pool(const Arguments& a) {
    const NDArray x = a.floats(0);
    const Dims extents = a.dims(1);
    require(extents.size() == rank);
    const bool has_batch = x.rank() == rank + 2;
    const NDArray means = nn::adaptive_pool(has_batch ? x : expand_dims(x, {0}), extents, false);
    return as_dtype(has_batch ? means : element_along(means, 0, 0), dtype_of(a[0]));
}

// Along each axis in turn, a position takes its shares of the windows that cover it.
template <int rank>
Results gradient_of_adaptive_pool(const Arguments& a) {
    NDArray g = a.floats(0);
    const Dims shape = a.tensor(1).shape();
    require(g.rank() == shape.size() && g.rank() > rank && g.size() > 0);
    for (int axis = g.rank() - rank; axis < g.rank(); ++axis) {
        const int64_t from = shape[axis];
        const int64_t to = g.shape()[axis];
        const NDArray windows = along(count_to(g, to), axis, g.rank() + 1);
        const NDArray places = along(count_to(g, from), axis + 1, g.rank() + 1);
        const NDArray starts = floor_divide(windows * from, to);
        const NDArray ends = floor_divide((windows + 1) * from + (to - 1), to);
        const NDArray shares = expand_dims(g, {axis + 1}) / as_dtype(ends - starts, g.dtype());
        g = sum(where((places >= starts) & (places < ends), shares, 0), {Dims{axis}});
    }
    return as_dtype(g, dtype_of(a[0]));
}

// This takes windows of equal size, such as the whole image.
Argument::List as_plain_pooling(const NDArray& images, const Dims& extents) {
    Argument::List kernel;
    for (int axis = 0; axis < extents.size(); ++axis) {
        require(images.rank() > extents.size());
        const int64_t from = images.shape()[images.rank() - extents.size() + axis];
        require(extents[axis] > 0 && from % extents[axis] == 0);
        kernel.push_back({Number(from / extents[axis])});
    }
    return {{images}, {kernel}, {kernel}, {Number(0)}, {Number(1)}, {Number(false)}};
}

template <int rank>
Results adaptive_max_pool(const Arguments& a) {
    require(a.dims(1).size() == rank);
    return max_pool<rank>(Arguments(as_plain_pooling(a.tensor(0), a.dims(1))));
}

template <int rank>
Results gradient_of_adaptive_max_pool(const Arguments& a) {
    const Dims shape = a.tensor(0).shape();
    require(shape.size() > rank);
    Argument::List plain =
        as_plain_pooling(a.tensor(1), select(shape, ~graph::all_axes(shape.size() - rank)));
    plain.insert(plain.begin(), a[0]);
    plain.push_back(a[2]);
    return gradient_of_max_pool<rank>(Arguments(plain));
}

template <int rank>
void add_pooling(Operators& all) {
    all.push_back({text("max_pool{}d_with_indices", rank), max_pool<rank>});
    all.push_back({text("max_pool{}d_with_indices_backward", rank), gradient_of_max_pool<rank>});
    all.push_back({text("adaptive_max_pool{}d", rank), adaptive_max_pool<rank>});
    all.push_back(
        {text("adaptive_max_pool{}d_backward", rank), gradient_of_adaptive_max_pool<rank>});
    all.push_back({text("avg_pool{}d", rank), average_pool<rank>});
    all.push_back({text("avg_pool{}d_backward", rank), gradient_of_average_pool<rank>});
    all.push_back({text("_adaptive_avg_pool{}d", rank), adaptive_pool<rank>});
    all.push_back({text("_adaptive_avg_pool{}d_backward", rank), gradient_of_adaptive_pool<rank>});
}

}  // namespace

void add_windows(Operators& all) {
    all.push_back({"convolution", convolve});
    all.push_back({"convolution_backward", gradients_of_convolution});
    add_pooling<2>(all);
    add_pooling<3>(all);
}

}  // namespace frit::aten
