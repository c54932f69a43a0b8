#include "autograd/clip.hpp"

#include <cmath>

#include "array/algebra.hpp"
#include "array/core/promotion.hpp"
#include "array/function.hpp"

namespace frit::autograd {
namespace {

using namespace array;  // NOLINT(google-build-using-namespace): for its operators

// A Python integer that lies beyond all of the dtype limits nothing.
bool is_idle(const Input& bound, DType dtype, bool is_low) {
    return bound.is_weak() && bound.number().is_integer() && graph::is_integer(dtype) &&
           !bound.number().fits(dtype) && (bound.number().integer() < 0) == is_low;
}

NDArray limited(const NDArray& x, const std::optional<Input>& bound, bool is_low) {
    if (!bound) return x;
    if (is_idle(*bound, x.dtype(), is_low)) return apply("positive", {x});
    return apply(is_low ? Op("maximum") : Op("minimum"), {x, *bound});
}

NDArray kept_bound(const NDArray& x, const std::optional<Input>& bound, double otherwise) {
    if (bound && bound->array()) return saved(*bound->array());
    return full(x.engine(), {}, bound ? bound->number() : Number(otherwise), x.dtype());
}

}  // namespace

NDArray clip(const NDArray& array, std::optional<Input> least, std::optional<Input> most) {
    if (!least && !most) return apply("positive", {array});
    const Input low = least ? *least : *most;
    const Input high = most ? *most : *least;
    const NDArray x = as_dtype(array, promote(std::array<Input, 3>{array, low, high}));
    const auto clipped = [&] {
        // Between two numbers, NumPy keeps the sign of a zero that equals one of them.
        if (least && most && !low.array() && !high.array() && graph::is_floating(x.dtype()))
            return apply("minimum", {high, apply("maximum", {low, x})});
        return limited(limited(x, least, true), most, false);
    };
    if (!graph::is_floating(x.dtype()) || !is_any_taped(std::array<Input, 3>{x, low, high}))
        return clipped();

    Function function("clip", {x, least.value_or(0), most.value_or(0)});
    return function.returns(clipped(), [x = saved(x), low = kept_bound(x, least, -HUGE_VAL),
                                        high = kept_bound(x, most, HUGE_VAL)](GradientFlow& flow) {
        const NDArray& g = flow.gradient();
        if (flow.wants(0)) flow.give(0, where((x >= low) & (x <= high), g, 0));
        if (flow.wants(1)) flow.give(1, where((x < low) & (low < high), g, 0));
        if (flow.wants(2)) flow.give(2, where((x > high) | (high < low), g, 0));
    });
}

}  // namespace frit::autograd
