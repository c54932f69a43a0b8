#include "numpy/statistics.hpp"

#include <cmath>

#include "array/algebra.hpp"
#include "array/bounds.hpp"
#include "array/complex.hpp"
#include "array/host.hpp"
#include "array/promotion.hpp"
#include "engine/engine.hpp"
#include "numpy/indexing.hpp"
#include "numpy/reductions.hpp"
#include "numpy/sorting.hpp"
#include "primitives/primitives.hpp"

namespace frit::array {
namespace {

NDArray counted(const NDArray& array, const Fold& how, bool skip_nan) {
    const Dims order = memory_order(array.layout());
    const NDArray chosen = how.where
                               ? broadcast_to(*how.where, array.shape())
                               : full(array.engine(), array.shape(), true, DType::bool_, &order);
    return skip_nan ? chosen & !is_nan(array) : chosen;
}

// The sum of the chosen elements, divided by their count minus `ddof`.
NDArray average(const NDArray& array, const NDArray& chosen, Over over, DType dtype, double ddof) {
    over.dtype = std::nullopt;
    const NDArray count = sum(chosen, over);
    over.dtype = dtype == DType::float16 ? DType::float32 : dtype;
    const NDArray total = reduce("add", array, {over, std::nullopt, chosen});
    const NDArray freedom =
        apply("maximum", {as_dtype(count, graph::part_of(*over.dtype)) - ddof, 0});
    return as_dtype(total / freedom, dtype).as_result();
}

/// An array sorted along one last axis that stands for the reduced ones.
struct Ranked {
    Ranked(const NDArray& array, const Over& over, bool skip_nan)
        : axes(axes_of(array, over)), sorted(array), count(array), skips_nan(skip_nan) {
        Dims order = select(c_order(array.rank()), ~axes);
        Dims shape = select(array.shape(), ~axes);
        for (const std::int64_t axis : select(c_order(array.rank()), axes)) order.push_back(axis);
        shape.push_back(select(array.shape(), axes).product());
        sorted = sort(reshape(transpose(array, order), shape), shape.size() - 1);
        count = skip_nan ? sum(!is_nan(sorted), {Dims{-1}, true})
                         : full(array.engine(), Dims::filled(shape.size(), 1), shape.back(),
                                DType::int64);
        if (shape.back() > 0) return;
        shape.back() = 1;
        sorted = full(array.engine(), shape, NAN, average_dtype(array, {}));
    }

    NDArray at(const NDArray& ranks) const {
        const int last = sorted.rank() - 1;
        return take_along(sorted, clamp(ranks, 0, apply("maximum", {count - 1, 0})), last);
    }

    // Makes the result NaN for each slice that has a NaN, which the sort has put last.
    NDArray spoiled(const NDArray& result) const {
        if (skips_nan || !graph::is_inexact(sorted.dtype())) return result;
        const NDArray last = slice_along(sorted, sorted.rank() - 1, {-1});
        return where(is_nan(last), last, result);
    }

    Axes axes;
    NDArray sorted;
    NDArray count;  ///< of the elements that take part, with a last axis of 1
    bool skips_nan;
};

NDArray interpolate(const NDArray& low, const NDArray& high, const NDArray& share) {
    const NDArray width = high - low;
    return where(share >= 0.5, high - width * (1 - share), low + width * share);
}

// `bins` are int64, and all are below `length`.
NDArray add_to_bins(const NDArray& bins, const std::optional<NDArray>& weights,
                    std::int64_t length) {
    Engine& engine = bins.engine();
    if (!weights && !engine.library().is_cpu()) {  // a GPU would fold each bin on one work-item
        const NDArray starts = search_sorted(sort(bins, 0), count_to(bins, length + 1), false);
        return slice_along(starts, 0, {1}) - slice_along(starts, 0, {0, -1});
    }
    const NDArray added = weights ? *weights : full(engine, {}, 1, DType::int64);
    NDArray totals = full(engine, {length}, 0, added.dtype());
    scatter(totals, bins, added, Op("add"));
    return totals;
}

void require_same_shape(const char* function, const NDArray& array,
                        const std::optional<NDArray>& weights) {
    if (!weights || weights->shape() == array.shape()) return;
    throw ValueError(text("{}: weights of shape {} for an array of shape {}", function,
                          to_text(weights->shape()), to_text(array.shape())));
}

}  // namespace

NDArray masked_mean(const NDArray& array, const Fold& how, bool skip_nan) {
    if (!how.where && !(skip_nan && graph::is_inexact(array.dtype()))) return mean(array, how);
    return average(array, counted(array, how, skip_nan), how, average_dtype(array, how), 0);
}

NDArray masked_variance(const NDArray& array, const Fold& how, double ddof, bool skip_nan) {
    if (!how.where && !(skip_nan && graph::is_inexact(array.dtype())))
        return variance(array, how, ddof);
    const NDArray chosen = counted(array, how, skip_nan);
    const DType dtype = average_dtype(array, how);
    const NDArray deviation = array - average(array, chosen, {how.axes, true}, dtype, 0);
    NDArray result = average(squared_size(deviation), chosen, how, graph::part_of(dtype), ddof);
    return skip_nan ? where(sum(chosen, {how.axes, how.keepdims}) <= ddof, NAN, result) : result;
}

NDArray index_of_extreme_number(const NDArray& array, const Over& over, bool largest) {
    if (!graph::is_inexact(array.dtype())) return (largest ? argmax : argmin)(array, over);
    const NDArray missing = is_nan(array);
    NDArray result =
        (largest ? argmax : argmin)(where(missing, largest ? -HUGE_VAL : HUGE_VAL, array), over);
    const graph::Range range = known_range(array);
    if (result.size() == 0 || !(range.may_be_nan || range.is_nominal)) return result;
    const NDArray failed = any(all(missing, {over.axes}), {});
    compute(std::array{result, failed});  // together, since they read the same elements
    if (read_integer(failed) != 0)
        throw ValueError("nanargmax or nanargmin: All-NaN slice encountered");
    return result;
}

NDArray quantile(const NDArray& array, const NDArray& fractions, bool weak_fractions,
                 const Over& over, std::string_view method, bool skip_nan) {
    if (graph::is_complex(array.dtype())) throw TypeError("quantile: the array must be real");
    const Ranked ranked(array, over, skip_nan);
    const NDArray rank = (ranked.count - 1) * flatten(fractions);
    const NDArray below = apply("floor", {rank});
    const auto at = [&](const NDArray& whole) { return ranked.at(as_dtype(whole, DType::int64)); };
    NDArray result = at(method == "nearest"  ? apply("rint", {rank})
                        : method == "higher" ? apply("ceil", {rank})
                                             : below);
    if (method == "linear" || method == "midpoint") {
        NDArray share =
            method == "linear" ? rank - below : as_dtype(rank > below, rank.dtype()) * 0.5;
        share = as_dtype(share, weak_fractions && graph::is_floating(array.dtype())
                                    ? array.dtype()
                                    : promote(array.dtype(), fractions.dtype()));
        result = interpolate(result, at(below + 1), share);
    }
    result = move_axis(ranked.spoiled(result), result.rank() - 1, 0);
    Dims shape = fractions.shape();
    for (int axis = 0; axis < array.rank(); ++axis) {
        const bool reduced = graph::contains(ranked.axes, axis);
        if (!reduced || over.keepdims) shape.push_back(reduced ? 1 : array.shape()[axis]);
    }
    return reshape(c_copy(result), shape).as_result();
}

NDArray median(const NDArray& array, const Over& over, bool skip_nan) {
    const Ranked ranked(array, over, skip_nan);
    const DType dtype = average_dtype(array, {});
    const DType wide = dtype == DType::float16 ? DType::float32 : dtype;
    const NDArray low = as_dtype(ranked.at(floor_divide(ranked.count - 1, 2)), wide);
    const NDArray high = as_dtype(ranked.at(floor_divide(ranked.count, 2)), wide);
    const NDArray middle = as_dtype(where(ranked.count & 1, low, (low + high) / 2), dtype);
    const Dims order = memory_order(select(array.layout(), ~ranked.axes));
    NDArray result =
        copy_as(element_along(ranked.spoiled(middle), middle.rank() - 1, 0), dtype, &order);
    if (over.keepdims) result = with_unit_axes(result, ranked.axes, array.rank());
    return std::move(result).as_result();
}

NDArray bincount(const NDArray& array, const std::optional<NDArray>& weights,
                 std::int64_t least_length) {
    if (array.rank() != 1 || least_length < 0) {
        throw ValueError(text("bincount: an array of shape {} with a minlength of {}",
                              to_text(array.shape()), least_length));
    }
    if (graph::is_inexact(array.dtype())) {
        throw TypeError(
            text("bincount: cannot count elements of {}", graph::name_of(array.dtype())));
    }
    if (weights && graph::is_complex(weights->dtype())) {
        throw TypeError("bincount: the weights must be real");
    }
    require_same_shape("bincount", array, weights);
    const NDArray bins = as_dtype(array, DType::int64);
    const std::int64_t last =
        array.size() == 0 ? 0 : read_integer(max(where(bins < 0, INT64_MAX, bins), {}));
    if (last == INT64_MAX) throw ValueError("bincount: the array must have no negative elements");
    return add_to_bins(bins,
                       weights ? std::optional(as_dtype(*weights, DType::float64)) : std::nullopt,
                       std::max(array.size() == 0 ? 0 : last + 1, least_length));
}

NDArray histogram(const NDArray& array, const NDArray& edges,
                  const std::optional<NDArray>& weights) {
    require_same_shape("histogram", array, weights);
    const NDArray values = flatten(array);
    const std::int64_t count = edges.size() - 1;
    // The first and the last of these bins take what is outside.
    const NDArray bins = where(equal(values, element_along(edges, 0, -1)), count,
                               search_sorted(edges, values, true));
    std::optional<NDArray> added;
    if (weights) {
        const bool widens =
            graph::is_floating(weights->dtype()) && array.engine().target().has_float64;
        added = as_dtype(flatten(*weights), widens ? DType::float64 : weights->dtype());
    }
    const NDArray totals = slice_along(add_to_bins(bins, added, count + 2), 0, {1, -1});
    return copy_as(totals, weights ? weights->dtype() : DType::int64);
}

}  // namespace frit::array
