#include "numpy/joining.hpp"

#include "array/algebra.hpp"
#include "array/core/promotion.hpp"
#include "functions.hpp"

namespace frit::python {
namespace {

nb::object concatenate(const Arguments& a) {
    std::vector<NDArray> arrays = to_arrays(a[0]);
    const std::optional<DType> dtype = array_in(a[2]) ? array_in(a[2])->dtype() : to_dtype(a[3]);
    if (a[1].is_none() && !arrays.empty()) {
        for (NDArray& array : arrays) array = array::flatten(array);
        // Only here can a Python number be one of the parts, and it adapts to the others.
        std::vector<array::Input> parts;
        for (const nb::handle part : a[0]) {
            const std::optional<Number> number = number_in(part);
            parts.push_back(number ? array::Input(*number) : array::Input(arrays[parts.size()]));
        }
        const DType common = array::promote(parts);
        for (std::size_t i = 0; i < parts.size(); ++i) {
            if (parts[i].is_weak())
                arrays[i] = array::full(arrays[i].engine(), {1}, parts[i].number(), common);
        }
    }
    return wrap(array::concatenate(arrays, to_optional_integer(a[1]).value_or(0), dtype));
}

nb::object repeat(const Arguments& a) {
    const array::Along line(to_array(a[0]), to_optional_integer(a[2]));
    if (PyLong_Check(a[1].ptr()))
        return wrap(array::repeat(line.array, to_integer(a[1]), line.axis));
    const NDArray counts = to_array(a[1]);
    if (graph::is_inexact(counts.dtype()) && counts.size() > 0) throw Unsupported();
    return wrap(array::repeat(line.array, array::as_dtype(counts, DType::int64), line.axis));
}

nb::object roll(const Arguments& a) {
    const NDArray source = to_array(a[0]);
    NDArray result = a[2].is_none() ? array::flatten(source) : source;
    const Dims shifts = to_dims(a[1]);
    const Dims axes = a[2].is_none() ? Dims{0} : to_dims(a[2]);
    Dims count{shifts.size()};
    if (!array::broadcast_with(count, {axes.size()})) {
        throw ValueError(
            text("roll: the shifts {} for the axes {}", to_text(shifts), to_text(axes)));
    }
    Dims total = Dims::filled(result.rank(), 0);
    for (int i = 0; i < count[0]; ++i) {
        total[array::normal_axis(axes[i % axes.size()], result.rank())] +=
            shifts[i % shifts.size()];
    }
    // With the axes as they lie, the gathers read and write in the order of memory.
    const Dims order = array::memory_order(result.layout());
    result = array::c_copy(array::transpose(result, order));
    for (int place = 0; place < order.size(); ++place) {
        const std::int64_t shift = total[static_cast<int>(order[place])];
        if (shift != 0) result = array::roll(result, shift, place);
    }
    result = array::transpose(result, array::inverse_order(order));
    // A result that is no view is known to have inherited its order.
    return wrap(a[2].is_none() ? array::reshape(result, source.shape())
                               : array::copy_as(result, result.dtype()));
}

}  // namespace

void bind_joining(const Functions& define) {
    define.function("concatenate", "arrays, axis=0, out?, *, dtype?", concatenate);
    define.function("tile", "A, reps", [](const Arguments& a) {
        return wrap(array::tile(to_array(a[0]), to_dims(a[1])));
    });
    define.both("repeat", "a, repeats, axis?", repeat);
    define.function("roll", "a, shift, axis?", roll);
    define.both("diagonal", "a, offset=0, axis1=0, axis2=1", [](const Arguments& a) {
        return wrap(array::diagonal(to_viewable(a[0]), to_integer(a[1]), to_integer(a[2]),
                                    to_integer(a[3])));
    });
    define.function("_pad_from_itself", "array, axis, before, after, mode", [](const Arguments& a) {
        return wrap(array::pad_from_itself(to_array(a[0]), static_cast<int>(to_integer(a[1])),
                                           to_integer(a[2]), to_integer(a[3]),
                                           nb::str(a[4]).c_str()));
    });
}

}  // namespace frit::python
