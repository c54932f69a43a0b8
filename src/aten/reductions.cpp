#include "numpy/reductions.hpp"

#include <cmath>

#include "aten/promotion.hpp"
#include "numpy/folds.hpp"
#include "scipy/special.hpp"

namespace frit::aten {
namespace {

/// The axes at that place, of which none means all, and `keepdim` at another.
Over reduced_axes(const Arguments& a, std::size_t place, std::size_t keeps) {
    const Dims axes = a.dims(place);
    const int rank = a.tensor(0).rank();
    normal_axes(axes, std::max(rank, 1));
    if (axes.empty() || rank == 0) return {std::nullopt, a.flag(keeps)};
    return {axes, a.flag(keeps)};
}

// A sum for `out=` is taken in that tensor's dtype.
DType summed_as(const Arguments& a, std::size_t place) {
    if (a.has(place)) return *a.dtype(place);
    if (a[place + 1].array()) return dtype_of(a[place + 1]);
    return graph::is_inexact(dtype_of(a[0])) ? dtype_of(a[0]) : DType::int64;
}

using Reducer = NDArray (*)(const NDArray&, const Over&);

Results total(Reducer reducer, const Arguments& a, Over over, DType dtype) {
    require(reducer != mean || graph::is_inexact(dtype));
    over.dtype = graph::widened(dtype);
    return as_dtype(reducer(as_dtype(a.tensor(0, dtype), *over.dtype), over), dtype);
}

NDArray ordered_tensor(const Arguments& a) {
    require(!graph::is_complex(dtype_of(a[0])));
    return a.tensor(0);
}

void add_extreme(Operators& all, const std::string& name, Reducer extreme, Reducer place) {
    all.push_back({text("a{0} {0}", name), [=](const Arguments& a) -> Results {
                       const Over over = a[1].array() ? Over{} : reduced_axes(a, 1, 2);
                       return extreme(ordered_tensor(a), over);
                   }});
    all.push_back({"arg" + name, [=](const Arguments& a) -> Results {
                       require(dtype_of(a[0]) != DType::bool_);
                       return place(ordered_tensor(a), reduced_axes(a, 1, 2));
                   }});
    all.push_back({name + ".dim", [=](const Arguments& a) -> Results {
                       const Over over = reduced_axes(a, 1, 2);
                       return {extreme(ordered_tensor(a), over), place(a.tensor(0), over)};
                   }});
}

void add_test(Operators& all, const std::string& name, Reducer test) {
    all.push_back({text("{0} {0}.dim {0}.dims", name), [=](const Arguments& a) -> Results {
                       Over over = a[1].array() ? Over{} : reduced_axes(a, 1, 2);
                       if (a[1].list() && a[1].list()->empty()) over.axes = Dims();
                       const bool stays = dtype_of(a[0]) == DType::uint8;
                       return as_dtype(test(a.tensor(0), over),
                                       stays ? DType::uint8 : DType::bool_);
                   }});
}

template <bool takes_root, bool with_mean>
Results spread(const Arguments& a) {
    const NDArray x = a.floats(0);
    const Over over = reduced_axes(a, 1, 3);
    const double correction = a.real(2, 1);
    const auto count = static_cast<double>(select(x.shape(), axes_of(x, over)).product());
    require(count > correction);  // else the CPU warns
    const NDArray deviations = x - mean(x, {over.axes, true});
    const NDArray squares = sum(deviations * deviations, over) / (count - correction);
    const NDArray result = as_dtype(takes_root ? of("sqrt", squares) : squares, dtype_of(a[0]));
    if (!with_mean) return result;
    return {result, as_dtype(mean(x, over), result.dtype())};
}

NDArray norm_of(const NDArray& given, double order, const Over& over, std::optional<DType> wanted) {
    const DType dtype = wanted.value_or(given.dtype());
    require(graph::is_inexact(given.dtype()) && promote_types(given.dtype(), dtype) == dtype &&
            graph::is_complex(dtype) == graph::is_complex(given.dtype()));
    const NDArray x = as_dtype(given, graph::widened(dtype));
    require(order >= 0 || x.size() > 0);
    const auto wide = [&] {
        if (order == 2) return of("sqrt", sum(squared_size(x), over));
        const NDArray sizes = absolute(x);
        if (order == 0) return sum(as_dtype(!equal(sizes, 0), sizes.dtype()), over);
        if (order == 1) return sum(sizes, over);
        if (std::isinf(order)) return order > 0 ? max(sizes, over) : min(sizes, over);
        return apply("power", {sum(apply("power", {sizes, order}), over), 1 / order});
    };
    return as_dtype(wide(), graph::part_of(dtype));
}

Results running(Op op, const Arguments& a) {
    const DType dtype = summed_as(a, 2);
    const NDArray x = a.tensor(0, dtype);
    const int axis = a.axis(1, x);
    if (x.rank() == 0) return x;
    return as_dtype(accumulate(op, x, axis, graph::widened(dtype)), dtype);
}

}  // namespace

void add_reductions(Operators& all) {
    using A = const Arguments&;
    const auto add_total = [&](const char* whole, const char* by_axes, Reducer reducer) {
        const auto dtype_for = [=](A a, std::size_t place) {
            return reducer == mean ? a.dtype(place).value_or(dtype_of(a[0])) : summed_as(a, place);
        };
        all.push_back({whole, [=](A a) { return total(reducer, a, {}, dtype_for(a, 1)); }});
        all.push_back({by_axes, [=](A a) {
                           return total(reducer, a, reduced_axes(a, 1, 2), dtype_for(a, 3));
                       }});
    };
    add_total("sum", "sum.dim_IntList", sum);
    add_total("prod", "prod.dim_int", prod);
    add_total("mean", "mean.dim", mean);
    add_extreme(all, "max", max, argmax);
    add_extreme(all, "min", min, argmin);
    add_test(all, "any", array::any);
    add_test(all, "all", array::all);
    all.push_back({"var.correction", spread<false, false>});
    all.push_back({"std.correction", spread<true, false>});
    all.push_back({"var_mean.correction", spread<false, true>});
    all.push_back({"std_mean.correction", spread<true, true>});
    all.push_back({"linalg_vector_norm", [](A a) -> Results {
                       return norm_of(a.tensor(0), a.real(1), reduced_axes(a, 2, 3), a.dtype(4));
                   }});
    all.push_back({"norm.out", [](A a) -> Results {
                       return norm_of(a.tensor(0), a.real(1, 2), reduced_axes(a, 2, 3), {});
                   }});
    all.push_back({"_foreach_norm.Scalar",
                   [](A a) -> Results { return norm_of(a.tensor(0), a.real(1), {}, a.dtype(2)); }});
    all.push_back({"logsumexp", [](A a) -> Results {
                       const DType dtype = inexact(ordered_tensor(a).dtype());
                       const NDArray x = a.tensor(0, graph::widened(dtype));
                       return as_dtype(log_sum_exp(x, reduced_axes(a, 1, 2)), dtype);
                   }});
    all.push_back({"cumsum", [](A a) { return running("add", a); }});
    all.push_back({"cumprod", [](A a) { return running("multiply", a); }});
    all.push_back({"equal", [](A a) {
                       const DType dtype = result_type(a.first(2));
                       const NDArray x = a.tensor(0, dtype);
                       const NDArray y = a.tensor(1, dtype);
                       return Results::of_number(x.shape() == y.shape() &&
                                                 read_integer(array::all(equal(x, y), {})) != 0);
                   }});
}

}  // namespace frit::aten
