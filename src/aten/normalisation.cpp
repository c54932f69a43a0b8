#include "array/writes.hpp"
#include "aten/promotion.hpp"
#include "numpy/reductions.hpp"

namespace frit::aten {
namespace {

/// How one kind of normalisation sees its input.
struct Grouping {
    /// The arguments at `place`, if there is one, as it broadcasts against the input.
    std::optional<NDArray> parameter(const Arguments& a, std::size_t place) const {
        if (!a.has(place)) return std::nullopt;
        require(a.tensor(place).shape() == parameters &&
                graph::widened(dtype_of(a[place])) == x.dtype());
        return reshape(a.tensor(place, x.dtype()), only(parameter_axes));
    }

    NDArray statistic(const Arguments& a, std::size_t place) const {
        return reshape(a.tensor(place, x.dtype()), only(~normalised));
    }

    /// The input's shape with 1 for all other axes.
    Dims only(Axes kept) const {
        Dims shape = x.shape();
        for (int axis = 0; axis < shape.size(); ++axis)
            shape[axis] = graph::contains(kept, axis) ? shape[axis] : 1;
        return shape;
    }

    Over over(Axes axes) const { return {select(c_order(x.rank()), axes), true}; }

    NDArray x;  ///< widened
    Axes normalised;
    Axes parameter_axes;
    Dims parameters;  ///< their shape as tensors
};

Grouping by_last_axes(const NDArray& x, const Dims& shape) {
    const Axes last = ~graph::all_axes(std::max(x.rank() - shape.size(), 0));
    require(!shape.empty() && select(x.shape(), last) == shape);
    return {x, last, last, shape};
}

Grouping by_channels(const NDArray& x) {
    require(x.rank() >= 2 && x.size() > 0);
    return {x, ~graph::axis_bit(1), graph::axis_bit(1), {x.shape()[1]}};
}

/// The numbers of images, channels, positions and groups are the arguments from `first` on.
Grouping by_groups(const NDArray& x, const Arguments& a, std::size_t first) {
    const int64_t channels = a.integer(first + 1);
    const int64_t groups = a.integer(first + 3);
    require(groups > 0 && channels % groups == 0 && x.size() > 0);
    return {reshape(x, {a.integer(first), groups, channels / groups, a.integer(first + 2)}),
            ~graph::all_axes(2),
            graph::axis_bit(1) | graph::axis_bit(2),
            {channels}};
}

struct Moments {
    explicit Moments(const Grouping& how)
        : centre(mean(how.x, how.over(how.normalised))),
          variance(mean(of("square", how.x - centre), how.over(how.normalised))) {}

    NDArray centre;
    NDArray variance;
};

NDArray inverse_root(const NDArray& variance, double epsilon) {
    return 1 / of("sqrt", variance + epsilon);
}

/// The weight is the argument at `place`, and the bias follows it.
NDArray normalised(const Grouping& how, const NDArray& centre, const NDArray& scale,
                   const Arguments& a, std::size_t place) {
    NDArray y = (how.x - centre) * scale;
    if (const auto weight = how.parameter(a, place)) y = y * *weight;
    if (const auto bias = how.parameter(a, place + 1)) y = y + *bias;
    return as_dtype(reshape(y, a.tensor(0).shape()), dtype_of(a[0]));
}

struct Backward {
    std::size_t weight_place;
    std::size_t mask_place;
    bool are_statistics_fixed = false;
};

/// The gradient and the input are the first two arguments.
Results gradients(const Grouping& how, const NDArray& centre, const NDArray& scale,
                  const Arguments& a, const Backward& places) {
    const NDArray g = reshape(a.tensor(0, how.x.dtype()), how.x.shape());
    const NDArray y = (how.x - centre) * scale;
    const std::optional<NDArray> weight = how.parameter(a, places.weight_place);
    const Dims wanted = a.dims(places.mask_place);
    std::array<std::optional<NDArray>, 3> made;
    const Over others = how.over(~how.parameter_axes);
    const NDArray sums = sum(g, others);
    const NDArray products = sum(g * y, others);
    if (wanted[0] != 0) {
        NDArray inner = weight ? g * *weight : g;
        if (how.normalised == ~how.parameter_axes && !places.are_statistics_fixed) {
            // The sums for the parameters are those that the input's gradient needs.
            const NDArray rest = g - (sums + y * products) / (g.size() / sums.size());
            inner = weight ? rest * *weight : rest;
        } else if (!places.are_statistics_fixed) {
            const Over over = how.over(how.normalised);
            inner = inner - mean(inner, over) - y * mean(inner * y, over);
        }
        made[0] = as_dtype(reshape(inner * scale, a.tensor(1).shape()), dtype_of(a[1]));
    }
    const DType dtype = dtype_of(a[weight ? places.weight_place : 1]);
    if (wanted[1] != 0) made[1] = as_dtype(reshape(products, how.parameters), dtype);
    if (wanted[2] != 0) made[2] = as_dtype(reshape(sums, how.parameters), dtype);
    return {made[0], made[1], made[2]};
}

// As on CUDA, the statistics of halves are float32.
Results layer_norm(const Arguments& a) {
    const Grouping how = by_last_axes(a.floats(0), a.dims(1));
    require(select(how.x.shape(), how.normalised).product() > 0);
    const Moments moments(how);
    const NDArray scale = inverse_root(moments.variance, a.real(4));
    return {normalised(how, moments.centre, scale, a, 2), moments.centre, scale};
}

Results group_norm(const Arguments& a) {
    const Grouping how = by_groups(a.floats(0), a, 3);
    const Moments moments(how);
    const NDArray scale = inverse_root(moments.variance, a.real(7));
    return {normalised(how, moments.centre, scale, a, 1), squeeze(moments.centre, Dims{2, 3}),
            squeeze(scale, Dims{2, 3})};
}

Results batch_norm(const Arguments& a) {
    const Grouping how = by_channels(a.floats(0));
    const std::optional<NDArray> old_centre = how.parameter(a, 3);
    const std::optional<NDArray> old_variance = how.parameter(a, 4);
    require(old_centre.has_value() == old_variance.has_value() && (old_centre || a.flag(5)));
    if (!a.flag(5)) {
        const NDArray nothing = full(how.x.engine(), {0}, 0, how.x.dtype());
        return {normalised(how, *old_centre, inverse_root(*old_variance, a.real(7)), a, 1), nothing,
                nothing};
    }
    const Moments moments(how);
    const NDArray scale = inverse_root(moments.variance, a.real(7));
    const NDArray y = normalised(how, moments.centre, scale, a, 1);
    if (old_centre) {
        const auto count = static_cast<double>(select(how.x.shape(), how.normalised).product());
        const double share = a.real(6);
        assign(a.tensor(3), flatten(*old_centre * (1 - share) + moments.centre * share));
        assign(a.tensor(4), flatten(*old_variance * (1 - share) +
                                    moments.variance * (share * count / (count - 1))));
    }
    return {y, flatten(moments.centre), flatten(scale)};
}

// The weight is `length * direction / norm`. The arguments are its gradient, and those three.
Results gradients_of_weight_norm(const Arguments& a) {
    const NDArray direction = a.floats(1);
    const Over others{select(c_order(direction.rank()), ~graph::axis_bit(a.axis(4, direction))),
                      true};
    const NDArray along_it = sum(a.floats(0) * direction, others);
    const NDArray norm = reshape(a.floats(3), along_it.shape());
    const NDArray length = reshape(a.floats(2), along_it.shape());
    return {as_dtype((a.floats(0) - direction * (along_it / (norm * norm))) * (length / norm),
                     dtype_of(a[1])),
            as_dtype(reshape(along_it / norm, a.tensor(2).shape()), dtype_of(a[2]))};
}

}  // namespace

void add_normalisation(Operators& all) {
    all.push_back({"_weight_norm_interface_backward", gradients_of_weight_norm});
    using A = const Arguments&;
    all.push_back({"native_layer_norm", layer_norm});
    all.push_back({"native_group_norm", group_norm});
    all.push_back({"native_batch_norm", batch_norm});
    all.push_back({"native_layer_norm_backward", [](A a) {
                       const Grouping how = by_last_axes(a.floats(1), a.dims(2));
                       return gradients(how, how.statistic(a, 3), how.statistic(a, 4), a, {5, 7});
                   }});
    all.push_back({"native_group_norm_backward", [](A a) {
                       const Grouping how = by_groups(a.floats(1), a, 5);
                       return gradients(how, how.statistic(a, 2), how.statistic(a, 3), a, {4, 9});
                   }});
    all.push_back({"native_batch_norm_backward", [](A a) {
                       const Grouping how = by_channels(a.floats(1));
                       if (a.flag(7))
                           return gradients(how, how.statistic(a, 5), how.statistic(a, 6), a,
                                            {2, 9});
                       const NDArray scale = inverse_root(how.statistic(a, 4), a.real(8));
                       return gradients(how, how.statistic(a, 3), scale, a, {2, 9, true});
                   }});
}

}  // namespace frit::aten
