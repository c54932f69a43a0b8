#include "nn/losses.hpp"
#include "array/bounds.hpp"
#include "aten/promotion.hpp"
#include "numpy/reductions.hpp"

namespace frit::aten {
namespace {

nn::Reduction reduction_at(const Arguments& a, std::size_t place) {
    require(a.integer(place) >= 0 && a.integer(place) <= 2);
    return static_cast<nn::Reduction>(a.integer(place));
}

/// The arguments from `first` on are the input, the classes, their weights, the reduction and the
/// class that is ignored. Comparing finds each row's class, so all of this fuses with a softmax.
struct ClassLoss {
    ClassLoss(const Arguments& a, std::size_t first)
        : logs(a.floats(first)),
          axis(logs.rank() == 1 ? 0 : 1),
          classes(a.tensor(first + 1)),
          reduction(reduction_at(a, first + 3)),
          is_chosen(classes),
          weights(full(logs.engine(), {}, 1, logs.dtype())) {
        require(logs.rank() > 0 && classes.dtype() == DType::int64 &&
                classes.shape() == select(logs.shape(), ~graph::axis_bit(axis)));
        const int64_t count = logs.shape()[axis];
        const NDArray wanted = expand_dims(classes, {axis});
        counts = !equal(classes, a.integer(first + 4));
        is_chosen = equal(along(count_to(logs, count), axis, logs.rank()),
                          where(expand_dims(*counts, {axis}), wanted, -1));
        if (!a.has(first + 2)) return;
        require(a.tensor(first + 2).shape() == Dims{count} &&
                dtype_of(a[first + 2]) == dtype_of(a[first]));
        weights = along(a.floats(first + 2), axis, logs.rank());
    }

    NDArray logs;
    int axis;
    NDArray classes;
    nn::Reduction reduction;
    std::optional<NDArray> counts;
    NDArray is_chosen;
    NDArray weights;
};

Results class_loss(const Arguments& a) {
    const ClassLoss how(a, 0);
    require(
        !first_outside(how.classes, Bounds::of(0, how.logs.shape()[how.axis] - 1, a.integer(4))));
    const Over rows{Dims{how.axis}};
    const NDArray losses =
        0 - sum(where(how.is_chosen, a.has(2) ? how.logs * how.weights : how.logs, 0), rows);
    const NDArray total = a.has(2) ? sum(where(how.is_chosen, how.weights, 0), {})
                                   : sum(as_dtype(*how.counts, losses.dtype()), {});
    const DType dtype = dtype_of(a[0]);
    if (how.reduction == nn::Reduction::none)
        return {as_dtype(losses, dtype), as_dtype(losses.rank() == 0 ? total : total * 0, dtype)};
    const NDArray all = sum(losses, {});
    return {as_dtype(how.reduction == nn::Reduction::mean ? all / total : all, dtype),
            as_dtype(total, dtype)};
}

Results gradient_of_class_loss(const Arguments& a) {
    const ClassLoss how(a, 1);
    NDArray g = -a.floats(0);
    if (how.reduction == nn::Reduction::none)
        g = expand_dims(reshape(g, how.classes.shape()), {how.axis});
    if (how.reduction == nn::Reduction::mean) g = g / a.floats(6);
    return as_dtype(where(how.is_chosen, a.has(3) ? g * how.weights : g, 0), dtype_of(a[1]));
}

/// For a loss of an input and a target, which are the first arguments.
template <class Loss>
Results of_pairs(const Arguments& a, const Loss& loss) {
    const DType dtype = result_type(a.first(2));
    require(graph::is_floating(dtype));
    const DType wide = graph::widened(dtype);
    return as_dtype(loss(a.tensor(0, wide), a.tensor(1, wide)), dtype);
}

/// The gradient, the input and the target are the first arguments.
template <class Slope>
Results gradient_of_pairs(const Arguments& a, std::size_t reduction_place, const Slope& slope) {
    const NDArray input = a.floats(1);
    const NDArray slopes = slope(input, a.tensor(2, input.dtype())) * a.tensor(0, input.dtype());
    const bool is_mean = reduction_at(a, reduction_place) == nn::Reduction::mean;
    return as_dtype(is_mean ? slopes / slopes.size() : slopes, dtype_of(a[1]));
}

}  // namespace

void add_losses(Operators& all) {
    using A = const Arguments&;
    using Real = const NDArray&;
    all.push_back({"nll_loss_forward nll_loss2d_forward", class_loss});
    all.push_back({"nll_loss_backward nll_loss2d_backward", gradient_of_class_loss});
    all.push_back({"mse_loss", [](A a) {
                       return of_pairs(a, [&](Real x, Real y) {
                           return nn::mse_loss(x, y, reduction_at(a, 2));
                       });
                   }});
    all.push_back({"mse_loss_backward", [](A a) {
                       return gradient_of_pairs(a, 3, [](Real x, Real y) { return 2 * (x - y); });
                   }});
    all.push_back({"smooth_l1_loss", [](A a) {
                       return of_pairs(a, [&](Real x, Real y) {
                           return nn::smooth_l1_loss(x, y, a.real(3), reduction_at(a, 2));
                       });
                   }});
    all.push_back({"smooth_l1_loss_backward", [](A a) {
                       return gradient_of_pairs(a, 3, [&](Real x, Real y) {
                           return a.real(4) == 0 ? of("sign", x - y)
                                                 : clamp((x - y) / a.real(4), -1, 1);
                       });
                   }});
    all.push_back({"binary_cross_entropy", [](A a) {
                       require(dtype_of(a[0]) == dtype_of(a[1]));
                       const auto weights = a.has(2) ? std::optional(a.tensor(2)) : std::nullopt;
                       return of_pairs(a, [&](Real x, Real y) {
                           return nn::binary_cross_entropy(x, y, weights, reduction_at(a, 3));
                       });
                   }});
    all.push_back({"binary_cross_entropy_backward", [](A a) {
                       return gradient_of_pairs(a, 4, [&](Real x, Real y) {
                           const NDArray slopes = (x - y) / apply("maximum", {x * (1 - x), 1e-12});
                           return a.has(3) ? slopes * a.tensor(3, x.dtype()) : slopes;
                       });
                   }});
}

}  // namespace frit::aten
