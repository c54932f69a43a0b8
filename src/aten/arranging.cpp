#include <cmath>

#include "array/host.hpp"
#include "aten/promotion.hpp"
#include "numpy/joining.hpp"
#include "numpy/sorting.hpp"
#include "numpy/statistics.hpp"

// Operators that move elements about.
namespace frit::aten {
namespace {

// A cache of keys gets one more position for each token. Computing that position first keeps the
// growing shape out of the plan of all that came before, which can then be used again.
void compute_what_is_appended(const std::vector<NDArray>& parts, int axis) {
    if (parts.size() != 2 || parts[0].rank() < 3 || parts[1].shape()[axis] != 1 ||
        axis != parts[0].rank() - 2) {
        return;
    }
    compute(std::span(parts).last(1));
}

Results joined(const Arguments& a) {
    const std::vector<NDArray> given = a.tensors(0);
    require(!given.empty());
    DType dtype = given[0].dtype();
    for (const NDArray& part : given) dtype = promote_types(dtype, part.dtype());
    std::vector<NDArray> parts;
    for (const NDArray& part : given) {
        if (part.shape() != Dims{0}) parts.push_back(as_dtype(part, dtype));
    }
    if (parts.empty()) return as_dtype(given[0], dtype);
    const int axis = normal_axis(a.integer(1), parts[0].rank());
    compute_what_is_appended(parts, axis);
    // Tensors that all lie in one other order, such as channels last, keep it.
    const bool is_image =
        parts[0].rank() == 4 && memory_order(parts[0].layout()) == Dims{0, 2, 3, 1};
    const NDArray whole = concatenate(parts, axis);
    return is_image && memory_order(whole.layout()) == Dims{0, 2, 3, 1} ? Results::as_it_lies(whole)
                                                                        : whole;
}

Results rolled(const Arguments& a) {
    const NDArray x = a.tensor(0);
    const Dims shifts = a.dims(1);
    const Dims axes = a.dims(2);
    require(shifts.size() == std::max(axes.size(), 1));
    if (axes.empty()) return reshape(roll(flatten(x), shifts[0], 0), x.shape());
    NDArray moved = x;
    for (int i = 0; i < axes.size(); ++i)
        moved = roll(moved, shifts[i], normal_axis(axes[i], x.rank()));
    return moved;
}

template <bool is_lower>
Results triangle(const Arguments& a) {
    const NDArray x = a.tensor(0);
    require(x.rank() >= 2);
    const NDArray diagonals =
        count_to(x, x.shape().back()) - along(count_to(x, x.shape()[x.rank() - 2]), 0, 2);
    const NDArray stays = is_lower ? diagonals <= a.integer(1) : diagonals >= a.integer(1);
    return where(stays, x, full(x.engine(), {}, 0, x.dtype()));
}

// Equal elements keep their order in either direction.
Sorted sorted_along(const NDArray& x, int axis, bool is_falling) {
    require(!graph::is_complex(x.dtype()));
    if (x.rank() == 0) return {x, full(x.engine(), {}, 0, DType::int64)};
    if (!is_falling) return sort_with_order(x, axis);
    const Sorted backwards = sort_with_order(reversed(x, axis), axis);
    return {reversed(backwards.values, axis),
            (x.shape()[axis] - 1) - reversed(backwards.order, axis)};
}

template <std::size_t first_option>
Results sorted(const Arguments& a) {
    const NDArray x = a.tensor(0);
    const Sorted made = sorted_along(x, a.axis(first_option, x), a.flag(first_option + 1));
    return {made.values, made.order};
}

Results top(const Arguments& a) {
    const NDArray x = a.tensor(0);
    const int axis = a.axis(2, x);
    const int64_t count = a.integer(1);
    require(x.dtype() != DType::bool_ && count >= 0 &&
            count <= (x.rank() > 0 ? x.shape()[axis] : 1));
    const Sorted made = sorted_along(x, axis, a.flag(3));
    if (x.rank() == 0) return {made.values, made.order};
    return {slice_along(made.values, axis, {0, count}), slice_along(made.order, axis, {0, count})};
}

/// The values, the inverse and the counts, of which the last two are empty unless they are asked
/// for.
Results distinct(const NDArray& x, bool with_inverse, bool with_counts) {
    require(!graph::is_complex(x.dtype()) && x.size() > 0);
    const Unique found(x, false, with_inverse);
    const NDArray nothing = full(x.engine(), {0}, 0, DType::int64);
    return {found.values(), with_inverse ? reshape(found.inverse(), x.shape()) : nothing,
            with_counts ? found.counts() : nothing};
}

// The CPU takes only floats, but programs for CUDA count integers in this way too.
Results histogram_between(const Arguments& a) {
    const NDArray x = flatten(a.tensor(0));
    const int64_t bins = a.integer(1);
    const double low = a.real(2);
    const double high = a.real(3);
    require(bins > 0 && low < high && std::isfinite(high - low) && x.dtype() != DType::bool_ &&
            !graph::is_complex(x.dtype()) && !graph::is_half(x.dtype()));
    const NDArray wide = graph::is_floating(x.dtype()) ? x : as_dtype(x, DType::float32);
    const NDArray places =
        clamp(as_dtype((wide - low) * bins / (high - low), DType::int64), 0, bins - 1);
    const NDArray counts =
        bincount(where((wide >= low) & (wide <= high), places, bins), std::nullopt, bins + 1);
    return as_dtype(slice_along(counts, 0, {0, bins}), x.dtype());
}

Results searched(const NDArray& sequence, const Argument& needles, bool is_narrow, bool right) {
    const std::array both{Argument{sequence}, needles};
    const DType dtype = result_type(both);
    require(sequence.rank() == 1 && !graph::is_complex(dtype));
    const NDArray places =
        search_sorted(as_dtype(sequence, dtype), Arguments(both).tensor(1, dtype), right);
    return as_dtype(places, is_narrow ? DType::int32 : DType::int64);
}

}  // namespace

void add_arranging(Operators& all) {
    using A = const Arguments&;
    all.push_back({"cat", joined});
    all.push_back({"flip", [](A a) -> Results {
                       NDArray x = a.tensor(0);
                       const Axes axes = normal_axes(a.dims(1), std::max(x.rank(), 1));
                       for (int axis = 0; axis < x.rank(); ++axis)
                           x = graph::contains(axes, axis) ? reversed(x, axis) : x;
                       return x;
                   }});
    all.push_back({"roll", rolled});
    all.push_back({"tril", triangle<true>});
    all.push_back({"triu", triangle<false>});
    all.push_back({"sort", sorted<1>});
    all.push_back({"sort.stable", sorted<2>});
    all.push_back({"topk", top});
    all.push_back({"histc", histogram_between});
    all.push_back({"_unique2", [](A a) { return distinct(a.tensor(0), a.flag(2), a.flag(3)); }});
    all.push_back({"_unique", [](A a) {
                       Results results = distinct(a.tensor(0), a.flag(2), false);
                       results.all.pop_back();
                       return results;
                   }});
    all.push_back({"bincount", [](A a) -> Results {
                       require(!a.has(1) && dtype_of(a[0]) != DType::bool_);
                       return bincount(a.tensor(0), std::nullopt, a.integer(2));
                   }});
    all.push_back({"searchsorted.Tensor searchsorted.Scalar", [](A a) {
                       const std::string_view side = a.name(4);
                       require(!a.has(5) &&
                               (side.empty() || side == "right" || (side == "left" && !a.flag(3))));
                       return searched(a.tensor(0), a[1], a.flag(2), a.flag(3) || side == "right");
                   }});
    all.push_back({"bucketize.Tensor bucketize.Scalar",
                   [](A a) { return searched(a.tensor(1), a[0], a.flag(2), a.flag(3)); }});
    all.push_back({"isin.Tensor_Tensor isin.Tensor_Scalar isin.Scalar_Tensor", [](A a) -> Results {
                       const DType dtype = result_type(a.first(2));
                       require(dtype != DType::bool_ && !graph::is_complex(dtype));
                       const NDArray found = is_in(a.tensor(0, dtype), a.tensor(1, dtype));
                       return a.flag(3) ? !found : found;
                   }});
    all.push_back({"repeat_interleave.Tensor", [](A a) -> Results {
                       const NDArray counts = a.tensor(0);
                       require(counts.rank() == 1 && graph::is_signed(counts.dtype()));
                       const NDArray places = repeat(count_to(counts, counts.size()), counts, 0);
                       require(!a.has(1) || a.integer(1) == places.size());
                       return as_dtype(places, counts.dtype());
                   }});
}

}  // namespace frit::aten
