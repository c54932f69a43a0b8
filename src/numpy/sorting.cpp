#include "numpy/sorting.hpp"

#include "array/algebra.hpp"
#include "array/bounds.hpp"
#include "array/complex.hpp"
#include "array/core/promotion.hpp"
#include "array/writes.hpp"
#include "numpy/folds.hpp"
#include "numpy/indexing.hpp"
#include "numpy/joining.hpp"

namespace frit::array {
namespace {

constexpr std::int64_t least_counted = 1 << 16;  // elements that are worth a wait for their range

// Without `with_order`, the sort does not track the order, and `order` is only a placeholder.
Sorted sort_real(const NDArray& array, int axis, bool with_order) {
    const int last = array.rank() - 1;
    const Sorted sorted = sort_rows(move_axis(array, axis, last));
    const Dims lying = memory_order(array.layout());
    const NDArray values = copy_as(move_axis(sorted.values, last, axis), array.dtype(), &lying);
    if (!with_order) return {values, values};
    const Dims order = c_order(array.rank());
    return {values, copy_as(move_axis(sorted.order, last, axis), DType::int64, &order)};
}

NDArray differ(const NDArray& a, const NDArray& b, bool equal_nan) {
    const NDArray unequal = apply("not_equal", {a, b});
    return equal_nan ? unequal & !(is_nan(a) & is_nan(b)) : unequal;
}

}  // namespace

NDArray lexsort(std::span<const NDArray> keys, int axis) {
    NDArray order = sort_with_order(keys[0], axis).order;
    for (const NDArray& key : keys.subspan(1)) {
        if (key.shape() != order.shape()) {
            throw ValueError(text("lexsort: keys of the shapes {} and {}", to_text(order.shape()),
                                  to_text(key.shape())));
        }
        order = take_along(order, sort_with_order(take_along(key, order, axis), axis).order, axis);
    }
    return order;
}

Sorted sort_with_order(const NDArray& array, int axis) {
    if (!graph::is_complex(array.dtype())) return sort_real(array, axis, true);
    const NDArray real = real_of(array);
    const NDArray imaginary = imaginary_of(array);
    const NDArray nans = as_dtype(is_nan(real), DType::uint8) * 2 + is_nan(imaginary);
    const NDArray order = lexsort(std::array{imaginary, real, nans}, axis);
    const NDArray values = take_along(array, order, axis);
    return {follows_numpys_order(array) ? lying_in(memory_order(array.layout()), values) : values,
            order};
}

NDArray sort(const NDArray& array, int axis) {
    return graph::is_complex(array.dtype()) ? sort_with_order(array, axis).values
                                            : sort_real(array, axis, false).values;
}

NDArray search_sorted(const NDArray& sorted, const NDArray& needles, bool right) {
    if (sorted.rank() != 1) {
        throw ValueError(text("searchsorted: the sorted array has the shape {}, and is no vector",
                              to_text(sorted.shape())));
    }
    const DType dtype = promote(sorted.dtype(), needles.dtype());
    return search(as_dtype(sorted, dtype), as_dtype(needles, dtype), right).as_result();
}

Unique::Unique(const NDArray& array, bool equal_nan, bool with_order)
    : shape_(array.shape()),
      sorted_(with_order || graph::is_complex(array.dtype()) ? sort_with_order(flatten(array), 0)
                                                             : sort_real(flatten(array), 0, false)),
      is_first_(full(array.engine(), {array.size()}, true, DType::bool_)) {
    assign(slice_along(is_first_, 0, {1}),
           differ(slice_along(sorted_.values, 0, {1}), slice_along(sorted_.values, 0, {0, -1}),
                  equal_nan));
}

NDArray Unique::values() const { return compact(sorted_.values, is_first_); }

NDArray Unique::first_indices() const { return compact(sorted_.order, is_first_); }

NDArray Unique::inverse() const {
    NDArray result = full(is_first_.engine(), shape_, 0, DType::int64);
    scatter(result, sorted_.order, accumulate("add", is_first_, 0, DType::int64) - 1, std::nullopt,
            true);
    return result;
}

NDArray Unique::counts() const {
    const NDArray end = full(is_first_.engine(), {1}, is_first_.size(), DType::int64);
    const NDArray starts = concatenate(std::array{flat_nonzero(is_first_), end}, 0);
    return slice_along(starts, 0, {1}) - slice_along(starts, 0, {0, -1});
}

std::optional<CountedUnique> CountedUnique::of(const NDArray& array) {
    if (!graph::is_integer(array.dtype()) || array.size() < least_counted) return std::nullopt;
    const auto size = static_cast<graph::Interval::Number>(array.size());
    const auto suits = [&](const graph::Interval& ends) {
        return ends.most - ends.least < size && ends.most <= INT64_MAX;
    };
    graph::Interval ends = known_range(array).ends;
    if (!suits(ends)) ends = measured_ends(array);
    if (!suits(ends) || !fits_bins(array.size(), array.size())) return std::nullopt;
    // Some idle bins cost less than a pass that subtracts the least element.
    const bool starts_at_zero = ends.least >= 0 && ends.most < size && 2 * ends.least <= ends.most;
    return CountedUnique(array, starts_at_zero ? 0 : static_cast<std::int64_t>(ends.least),
                         static_cast<std::int64_t>(ends.most));
}

CountedUnique::CountedUnique(const NDArray& array, std::int64_t first, std::int64_t last)
    : dtype_(array.dtype()),
      first_(first),
      bins_(first == 0 ? array : as_dtype(as_dtype(array, DType::int64) - first, DType::int32)),
      totals_(add_to_bins(full(array.engine(), {last - first + 1}, 0, DType::int64), bins_,
                          full(array.engine(), {}, 1, DType::int64))) {}

NDArray CountedUnique::values() const { return as_dtype(flat_nonzero(totals_) + first_, dtype_); }

NDArray CountedUnique::inverse() const {
    const NDArray ranks = accumulate("add", totals_ > 0, 0, DType::int64);
    return c_copy(gather(ranks, as_dtype(bins_, DType::int64)) - 1);
}

NDArray CountedUnique::counts() const { return compact(totals_, totals_ > 0); }

NDArray is_in(const NDArray& elements, const NDArray& among) {
    constexpr std::int64_t few = 16;
    const DType dtype = promote(elements.dtype(), among.dtype());
    const NDArray flat = flatten(among);
    if (among.size() <= few || graph::is_complex(dtype)) {
        return c_copy(any(equal(expand_dims(elements, {-1}), flat), {Dims{-1}}));
    }
    if (graph::is_floating(dtype) && graph::is_integer(elements.dtype()) &&
        graph::is_integer(among.dtype())) {
        // No dtype holds both, and a float64 would round them.
        const NDArray cast = as_dtype(flat, elements.dtype());
        return is_in(elements, compact(cast, equal(cast, flat)));
    }
    const NDArray sorted = sort(flat, 0);
    return c_copy(equal(gather(sorted, search_sorted(sorted, elements, false)), elements));
}

}  // namespace frit::array
