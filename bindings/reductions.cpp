#include "array/reductions.hpp"

#include "array/elementwise.hpp"
#include "functions.hpp"

namespace frit::python {
namespace {

using Reduction = NDArray (*)(const NDArray&, const array::Over&);

array::Over to_over(nb::handle axis, nb::handle dtype, nb::handle out, nb::handle keepdims) {
    // NumPy's own functions pass `out=None` when they call these as methods.
    if (!out.is_none() || nb::isinstance<nb::list>(axis)) throw Unsupported();
    return {axis.is_none() ? std::nullopt : std::optional(to_dims(axis)), is_true(keepdims),
            to_dtype(dtype)};
}

NDArray variance(const Arguments& a) {
    const array::Over over = to_over(a[1], a[2], a[3], a[5]);
    return array::variance(to_array(a[0]), over, a[4].is_none() ? 0 : to_number(a[4]).real());
}

}  // namespace

void bind_reductions(const Functions& define) {
    using Named = std::initializer_list<std::pair<const char*, Reduction>>;
    for (const auto& each :
         Named{{"sum", array::sum}, {"prod", array::prod}, {"mean", array::mean}}) {
        define.both(each.first, "a, axis?, dtype?, out?, keepdims?",
                    [reduce = each.second](const Arguments& a) {
                        return wrap(reduce(to_array(a[0]), to_over(a[1], a[2], a[3], a[4])));
                    });
    }
    for (const auto& each : Named{
             {"max", array::max}, {"min", array::min}, {"any", array::any}, {"all", array::all}}) {
        define.both(each.first, "a, axis?, out?, keepdims?",
                    [reduce = each.second](const Arguments& a) {
                        return wrap(reduce(to_array(a[0]), to_over(a[1], Py_None, a[2], a[3])));
                    });
    }
    for (const auto& each : Named{{"argmax", array::argmax}, {"argmin", array::argmin}}) {
        define.both(each.first, "a, axis?, out?, *, keepdims?",
                    [reduce = each.second](const Arguments& a) {
                        if (!a[1].is_none()) to_integer(a[1]);
                        return wrap(reduce(to_array(a[0]), to_over(a[1], Py_None, a[2], a[3])));
                    });
    }
    constexpr std::string_view spread = "a, axis?, dtype?, out?, ddof?, keepdims?";
    define.both("var", spread, [](const Arguments& a) { return wrap(variance(a)); });
    define.both("std", spread,
                [](const Arguments& a) { return wrap(array::apply("sqrt", {variance(a)})); });
}

}  // namespace frit::python
