#include <cmath>

#include "array/algebra.hpp"
#include "functions.hpp"
#include "numpy/reductions.hpp"
#include "numpy/statistics.hpp"

namespace frit::python {
namespace {

using array::Fold;
using graph::Op;

// Replaces NaN by what changes nothing.
NDArray without_nan(const NDArray& array, Op op) {
    if (!graph::is_inexact(array.dtype())) return array;
    return array::where(array::is_nan(array), op == "add" ? 0 : 1, array);
}

void bind_totals(const Functions& define, Op op, const std::string& name) {
    for (const bool skips_nan : {false, true}) {
        const std::string prefix = skips_nan ? "nan" : "";
        const auto operand = [=](nb::handle given) {
            return skips_nan ? without_nan(to_array(given), op) : to_array(given);
        };
        define.both(prefix + name, "a, axis?, dtype?, out?, keepdims?, initial?, where?",
                    [=](const Arguments& a) {
                        return wrap(reduce_for(op, operand(a[0]), to_fold(a[1], a[2], a[4], a[6]),
                                               a[5], a[3]));
                    });
        define.both(text("{}cum{}", prefix, name), "a, axis?, dtype?, out?",
                    [=](const Arguments& a) {
                        const array::Along line(operand(a[0]), to_optional_integer(a[1]));
                        return wrap(accumulate_for(op, line.array, line.axis, a[2], a[3]));
                    });
    }
}

// As NaN only if there is nothing else.
NDArray extreme_number(Op op, const NDArray& array, const Fold& how) {
    const NDArray missing = array::is_nan(array);
    const NDArray found = array::reduce(
        op, array::where(missing, op == "maximum" ? -HUGE_VAL : HUGE_VAL, array), how);
    return array::where(array::all(missing, how), NAN, found);
}

void bind_extremes(const Functions& define, Op op, const std::string& name) {
    constexpr std::string_view parameters = "a, axis?, out?, keepdims?, initial?, where?";
    const auto how = [](const Arguments& a) { return to_fold(a[1], Py_None, a[3], a[5]); };
    define.both(name, parameters, [=](const Arguments& a) {
        return wrap(reduce_for(op, to_array(a[0]), how(a), a[4], a[2]));
    });
    define.function("nan" + name, parameters, [=](const Arguments& a) {
        const NDArray array = to_array(a[0]);
        if (graph::is_floating(array.dtype()) && a[4].is_none() && a[2].is_none()) {
            return wrap(extreme_number(op, array, how(a)));
        }
        const Op skipping = op == "maximum" ? Op("fmax") : Op("fmin");
        return wrap(reduce_for(graph::is_inexact(array.dtype()) ? skipping : op, array, how(a),
                               a[4], a[2]));
    });
    for (const bool skips_nan : {false, true}) {
        define.both((skips_nan ? "nanarg" : "arg") + name, "a, axis?, out?, *, keepdims?",
                    [=](const Arguments& a) {
                        to_optional_integer(a[1]);
                        const bool largest = op == "maximum";
                        const NDArray array = to_array(a[0]);
                        return wrap(skips_nan
                                        ? array::index_of_extreme_number(array, how(a), largest)
                                        : (largest ? array::argmax : array::argmin)(array, how(a)));
                    });
    }
}

void bind_moments(const Functions& define, bool skips_nan) {
    const std::string prefix = skips_nan ? "nan" : "";
    define.both(
        prefix + "mean", "a, axis?, dtype?, out?, keepdims?, *, where?", [=](const Arguments& a) {
            return wrap(
                array::masked_mean(to_array(a[0]), to_fold(a[1], a[2], a[4], a[5]), skips_nan));
        });
    const auto variance = [=](const Arguments& a) {
        const nb::handle ddof = a[7].is_none() ? a[4] : a[7];
        return array::masked_variance(to_array(a[0]), to_fold(a[1], a[2], a[5], a[6]),
                                      ddof.is_none() ? 0 : to_number(ddof).real(), skips_nan);
    };
    constexpr std::string_view spread =
        "a, axis?, dtype?, out?, ddof?, keepdims?, *, where?, correction?";
    define.both(prefix + "var", spread, [=](const Arguments& a) { return wrap(variance(a)); });
    define.both(prefix + "std", spread,
                [=](const Arguments& a) { return wrap(array::root_of_squares(variance(a))); });
}

// Medians and quantiles take any sequence of axes, where NumPy's other reductions refuse a list.
Fold to_ranked(nb::handle axis, nb::handle keepdims) {
    return {{to_optional_dims(axis), is_true(keepdims)}};
}

nb::object quantile(const Arguments& a, double whole, bool skips_nan) {
    const std::string method = a[5].is_none() ? "linear" : nb::str(a[5]).c_str();
    const NDArray array = to_array(a[0]);
    if (array.dtype() == DType::bool_ ||
        (method != "linear" && method != "lower" && method != "higher" && method != "midpoint" &&
         method != "nearest")) {
        throw Unsupported();
    }
    const nb::object fractions = numpy().attr("true_divide")(numpy().attr("asarray")(a[1]), whole);
    if (!is_true(numpy().attr("all")(fractions.attr("__ge__")(0) & fractions.attr("__le__")(1)))) {
        throw ValueError(
            text("quantiles must be in the range [0, {}], not {}", whole, nb::str(a[1]).c_str()));
    }
    const bool weak = PyFloat_CheckExact(a[1].ptr()) || PyLong_CheckExact(a[1].ptr());
    // NumPy does not interpolate at the integers 0 and 1, and so keeps the dtype.
    const bool at_ends = whole == 1 && method == "linear" && !skips_nan &&
                         !graph::is_inexact(to_array(a[1]).dtype());
    return wrap(array::quantile(array, to_array(fractions), weak, to_ranked(a[2], a[6]),
                                at_ends ? "lower" : method, skips_nan));
}

void bind_ranks(const Functions& define, bool skips_nan) {
    const std::string prefix = skips_nan ? "nan" : "";
    define.function(
        prefix + "median", "a, axis?, out?, overwrite_input?, keepdims?", [=](const Arguments& a) {
            return wrap(array::median(to_array(a[0]), to_ranked(a[1], a[4]), skips_nan));
        });
    constexpr std::string_view parameters =
        "a, q, axis?, out?, overwrite_input?, method?, keepdims?";
    define.function(prefix + "quantile", parameters,
                    [=](const Arguments& a) { return quantile(a, 1, skips_nan); });
    define.function(prefix + "percentile", parameters,
                    [=](const Arguments& a) { return quantile(a, 100, skips_nan); });
}

}  // namespace

void bind_reductions(const Functions& define) {
    bind_totals(define, "add", "sum");
    bind_totals(define, "multiply", "prod");
    bind_extremes(define, "maximum", "max");
    bind_extremes(define, "minimum", "min");
    for (const auto& each :
         {std::pair("any", Op("logical_or")), std::pair("all", Op("logical_and"))}) {
        define.both(
            each.first, "a, axis?, out?, keepdims?, *, where?",
            [op = each.second](const Arguments& a) {
                return wrap(array::reduce(op, to_array(a[0]), to_fold(a[1], Py_None, a[3], a[4])));
            });
    }
    for (const bool skips_nan : {false, true}) {
        bind_moments(define, skips_nan);
        bind_ranks(define, skips_nan);
    }
    define.function("bincount", "x, weights?, minlength=0", [](const Arguments& a) {
        const bool is_empty_list = nb::isinstance<nb::list>(a[0]) && nb::len(a[0]) == 0;
        return wrap(array::bincount(
            to_array(a[0], is_empty_list ? std::optional(DType::int64) : std::nullopt),
            to_optional_array(a[1]), to_integer(a[2])));
    });
    define.function("_histogram", "a, edges, weights", [](const Arguments& a) {
        const NDArray edges = to_array(a[1]);
        if (graph::is_complex(edges.dtype()) || edges.size() == 0) throw Unsupported();
        return wrap(array::histogram(to_array(a[0]), edges, to_optional_array(a[2])));
    });
}

}  // namespace frit::python
