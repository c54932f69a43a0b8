#include "numpy/sorting.hpp"

#include "array/algebra.hpp"
#include "array/writes.hpp"
#include "functions.hpp"
#include "indexing.hpp"
#include "primitives/primitives.hpp"

namespace frit::python {
namespace {

array::Along sorted_along(nb::handle given, nb::handle axis) {
    const NDArray array = to_array(given);
    if (!axis.is_none()) array::normal_axis(to_integer(axis), std::max(array.rank(), 1));
    return {array, to_optional_integer(axis)};
}

// A sorted array is partitioned at every place.
array::Along partitioned_along(const Arguments& a) {
    array::Along line = sorted_along(a[0], a[2]);
    for (const std::int64_t place : to_dims(a[1])) {
        if (line.array.size() == 0 || (place >= -line.length() && place < line.length())) continue;
        throw ValueError(text("kth(={}) out of bounds ({})", place, line.length()));
    }
    return line;
}

// Sorting what is backwards, and turning the result round, descends and is still stable.
NDArray backwards_if(bool descending, const NDArray& array, int axis) {
    return descending ? array::slice_along(array, axis, {.step = -1}) : array;
}

// The fifth argument, if there is one, is `descending`.
template <class Find>
void bind_orders(const Functions& define, const std::string& name, std::string_view parameters,
                 Find find) {
    const auto sorted = [=](const Arguments& a) {
        const array::Along line = find(a);
        if (to_array(a[0]).rank() == 0) array::normal_axis(-1, 0);
        const NDArray values =
            array::sort(backwards_if(is_true(a[4]), line.array, line.axis), line.axis);
        return is_true(a[4]) ? array::c_copy(backwards_if(true, values, line.axis)) : values;
    };
    define.function(name, parameters, [=](const Arguments& a) { return wrap(sorted(a)); });
    define.method(name, parameters, [=](const Arguments& a) {
        array::assign(to_viewable(a[0]), sorted(a));
        return nb::none();
    });
    define.both("arg" + name, parameters, [=](const Arguments& a) {
        const array::Along line = find(a);
        const NDArray order =
            array::sort_with_order(backwards_if(is_true(a[4]), line.array, line.axis), line.axis)
                .order;
        return wrap(is_true(a[4]) ? line.length() - 1 - backwards_if(true, order, line.axis)
                                  : order);
    });
}

nb::object search_sorted(const Arguments& a) {
    const std::string side = a[2].is_none() ? "left" : nb::str(a[2]).c_str();
    if (side != "left" && side != "right") {
        throw ValueError(text("search side must be 'left' or 'right' (got '{}')", side));
    }
    NDArray sorted = to_array(a[0]);
    const NDArray needles = to_array(a[1]);
    if (graph::is_complex(sorted.dtype()) || graph::is_complex(needles.dtype()))
        throw Unsupported();
    if (!a[3].is_none()) {
        if (nb::len(a[3]) != static_cast<std::size_t>(sorted.size())) {
            throw ValueError(text("searchsorted: a sorter of {} indices for {} elements",
                                  nb::len(a[3]), sorted.size()));
        }
        sorted = array::get_items(sorted, to_key(a[3]));
    }
    return wrap(array::search_sorted(sorted, needles, side == "right"));
}

nb::object unique(const Arguments& a) {
    if (!a[4].is_none()) throw Unsupported();
    const NDArray given = to_array(a[0]);
    nb::list results;
    if (const auto counted = is_true(a[1]) ? std::nullopt : array::CountedUnique::of(given)) {
        results.append(wrap(counted->values()));
        if (is_true(a[2])) results.append(wrap(counted->inverse()));
        if (is_true(a[3])) results.append(wrap(counted->counts()));
    } else {
        const array::Unique found(given, is_true(a[5]), is_true(a[1]) || is_true(a[2]));
        results.append(wrap(found.values()));
        if (is_true(a[1])) results.append(wrap(found.first_indices()));
        if (is_true(a[2])) results.append(wrap(found.inverse()));
        if (is_true(a[3])) results.append(wrap(found.counts()));
    }
    return results.size() == 1 ? nb::object(results[0]) : nb::tuple(results);
}

}  // namespace

void bind_sorting(const Functions& define) {
    bind_orders(define, "sort", "a, axis=-1, kind?, *, stable?, descending?",
                [](const Arguments& a) { return sorted_along(a[0], a[1]); });
    bind_orders(define, "partition", "a, kth, axis=-1, kind?", partitioned_along);
    define.function("lexsort", "keys, axis=-1", [](const Arguments& a) {
        const std::vector<NDArray> keys = to_arrays(a[0]);
        if (keys.empty() || keys[0].rank() == 0) throw Unsupported();
        return wrap(array::lexsort(keys, array::normal_axis(to_integer(a[1]), keys[0].rank())));
    });
    define.both("searchsorted", "a, v, side?, sorter?", search_sorted);
    define.function(
        "unique",
        "ar, return_index?, return_inverse?, return_counts?, axis?, *, equal_nan=True, sorted?",
        unique);
    define.function("isin", "element, test_elements, assume_unique?, invert?, *, kind?",
                    [](const Arguments& a) {
                        const NDArray found = array::is_in(to_array(a[0]), to_array(a[1]));
                        return wrap(is_true(a[3]) ? array::c_copy(!found) : found);
                    });
    define.both("nonzero", "a",
                [](const Arguments& a) { return wrap_all(array::nonzero(to_array(a[0]))); });
    define.function("flatnonzero", "a",
                    [](const Arguments& a) { return wrap(array::flat_nonzero(to_array(a[0]))); });
    define.function("_unravel", "indices, shape", [](const Arguments& a) {
        return wrap_all(array::unravel(to_array(a[0], DType::int64), to_dims(a[1])));
    });
}

}  // namespace frit::python
