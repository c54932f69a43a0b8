#include "numpy/statistics.hpp"

#include <cmath>

#include "array/algebra.hpp"
#include "array/bounds.hpp"
#include "array/complex.hpp"
#include "array/core/promotion.hpp"
#include "array/core/tape.hpp"
#include "array/host.hpp"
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
    over.dtype = graph::widened(dtype);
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

// `bins` are integers, and all are below `length`.
NDArray sums_by_bin(const NDArray& bins, const NDArray& added, std::int64_t length) {
    NDArray totals = full(bins.engine(), {length}, 0, added.dtype());
    scatter(totals, bins, added, Op("add"));
    return totals;
}

// `values` are a vector, and `added` has one element for each or one for all.
NDArray sums_between(const NDArray& edges, const NDArray& values, const NDArray& added) {
    if (graph::is_complex(added.dtype())) {
        return complex_of(sums_between(edges, values, real_of(added)),
                          sums_between(edges, values, imaginary_of(added)), added.dtype());
    }
    const std::int64_t count = edges.size() - 1;
    if (fits_bins(count, values.size()) && !is_taped(added)) {
        const auto without_halves = [](const NDArray& array, DType dtype) {
            return as_dtype(array.detached(), graph::widened(dtype));
        };
        return add_to_bins(full(edges.engine(), {count}, 0, added.dtype()),
                           without_halves(values, values.dtype()), added,
                           without_halves(edges, promote(edges.dtype(), values.dtype())));
    }
    // The first and the last of these bins take what is outside.
    const NDArray bins = where(equal(values, element_along(edges, 0, -1)), count,
                               search_sorted(edges, values, true));
    return c_copy(slice_along(sums_by_bin(bins, added, count + 2), 0, {1, -1}));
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
    if (how.dtype) result = as_dtype(result, dtype).as_result();
    if (!skip_nan) return result;
    // An integer, since comparing the count with a float would take float64.
    const auto too_few =
        static_cast<std::int64_t>(std::floor(std::fmin(std::fmax(ddof, -1), 0x1p62)));
    return where(sum(chosen, {how.axes, how.keepdims}) <= too_few, NAN, result);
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
    const DType wide = graph::widened(dtype);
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
    const NDArray bins = array.dtype() == DType::bool_ ? as_dtype(array, DType::uint8) : array;
    std::int64_t length = least_length;
    if (!graph::Range::between(0, least_length - 1).ends.contains(known_range(bins).ends)) {
        const NDArray wide = as_dtype(bins, DType::int64);
        const std::int64_t last = read_integer(max(where(wide < 0, INT64_MAX, wide), {}));
        if (last == INT64_MAX)
            throw ValueError("bincount: the array must have no negative elements");
        length = std::max(last + 1, least_length);
    }
    return sums_by_bin(bins,
                       weights && array.size() > 0 ? as_dtype(*weights, DType::float64)
                                                   : full(array.engine(), {}, 1, DType::int64),
                       length);
}

NDArray histogram(const NDArray& array, const NDArray& edges,
                  const std::optional<NDArray>& weights) {
    require_same_shape("histogram", array, weights);
    if (!weights)
        return sums_between(edges, flatten(array), full(array.engine(), {}, 1, DType::int64));
    const DType dtype = weights->dtype();
    const bool widens = graph::is_floating(dtype) && array.engine().target().has_float64;
    const NDArray added = as_dtype(flatten(*weights), widens ? DType::float64 : dtype);
    return as_dtype(sums_between(edges, flatten(array), added), dtype);
}

}  // namespace frit::array
