#include <cmath>

#include "array/complex.hpp"
#include "aten/promotion.hpp"
#include "engine/engine.hpp"
#include "engine/registry.hpp"

namespace frit::aten {
namespace {

/// A function that makes a tensor has a dtype at that place, or else the tensor for `out=`.
std::optional<DType> asked_dtype(const Arguments& a, std::size_t place) {
    return a[place].array() ? dtype_of(a[place]) : a.dtype(place);
}

DType asked_or_default(const Arguments& a, std::size_t place) {
    const std::optional<DType> dtype = asked_dtype(a, place);
    return dtype ? *dtype : default_float();
}

Dims order_for(std::string_view format, const NDArray& model) {
    if (format == "channels_last" || format == "channels_last_3d") {
        require(model.rank() == (format == "channels_last" ? 4 : 5));
        return model.rank() == 4 ? Dims{0, 2, 3, 1} : Dims{0, 2, 3, 4, 1};
    }
    const bool is_kept = format == "preserve_format" && !model.layout().is_broadcast();
    return is_kept ? memory_order(model.layout()) : c_order(model.rank());
}

// Zeros cost nothing until they are read, and then the program gives the same results in each run.
Results blank(const Arguments& a) {
    const NDArray zeros = requested(a.dims(0), 0, asked_or_default(a, 1));
    const Dims order = order_for(a.name(5), zeros);
    return Results::as_it_lies(zeros.view(dense_in_order(zeros.shape(), order)));
}

Results blank_with_strides(const Arguments& a) {
    const Layout layout{a.dims(0), a.dims(1)};
    const DType dtype = asked_or_default(a, 2);
    check_shape(layout.shape, dtype);
    require(layout.strides.size() == layout.rank() && !overflows(layout) &&
            std::ranges::all_of(layout.strides, [](int64_t stride) { return stride >= 0; }));
    const int64_t span = layout.size() == 0 ? 0 : layout.highest() + 1;
    return Results::as_it_lies(requested({span}, 0, dtype).view(layout));
}

Results copied(const NDArray& x, DType dtype, std::string_view format) {
    const Dims order = order_for(format.empty() ? "preserve_format" : format, x);
    return Results::as_it_lies(copy_as(x, dtype, &order));
}

/// As exact as the device allows.
DType finest_float(Engine& engine) {
    return engine.supports(DType::float64) ? DType::float64 : DType::float32;
}

Results range(const Arguments& a, const Number& start, const Number& end, const Number& step,
              std::size_t dtype_place) {
    const bool are_whole = start.is_integer() && end.is_integer() && step.is_integer();
    const DType dtype = are_whole ? asked_dtype(a, dtype_place).value_or(DType::int64)
                                  : asked_or_default(a, dtype_place);
    const double steps = (end.real() - start.real()) / step.real();
    require(std::isfinite(steps) && steps >= 0 && steps < 0x1p53 && dtype != DType::bool_ &&
            !graph::is_complex(dtype) && (are_whole || graph::is_floating(dtype)));
    Engine& engine = engine::current_engine();
    if (are_whole) return as_dtype(arange(engine, start, end, step, DType::int64), dtype);
    const NDArray places =
        arange(engine, 0, static_cast<int64_t>(std::ceil(steps)), 1, DType::int64);
    return as_dtype(as_dtype(places, finest_float(engine)) * step.real() + start.real(), dtype);
}

// Each half counts from its own end.
Results evenly_spaced(const Arguments& a) {
    const DType dtype = asked_or_default(a, 3);
    const int64_t count = a.integer(2);
    require(graph::is_floating(dtype) && count >= 0);
    Engine& engine = engine::current_engine();
    const NDArray places =
        as_dtype(arange(engine, 0, count, 1, DType::int64), finest_float(engine));
    const double step =
        (a.real(1) - a.real(0)) / static_cast<double>(std::max<int64_t>(count - 1, 1));
    return as_dtype(where(places < std::max<int64_t>(count / 2, 1), a.real(0) + places * step,
                          a.real(1) - (count - 1 - places) * step),
                    dtype);
}

Results only_element(const Arguments& a) {
    const NDArray x = a.tensor(0);
    require(x.size() == 1 && x.dtype() != DType::uint64);
    if (x.dtype() == DType::bool_) return Results::of_number(read_integer(x) != 0);
    if (graph::is_integer(x.dtype())) return Results::of_number(read_integer(x));
    if (graph::is_floating(x.dtype())) return Results::of_number(read_real(x));
    return Results::of_number(Number::complex(read_real(real_of(x)), read_real(imaginary_of(x))));
}

}  // namespace

void add_creation(Operators& all) {
    using A = const Arguments&;
    all.push_back({"empty.memory_format _efficientzerotensor", blank});
    all.push_back({"empty_strided", blank_with_strides});
    all.push_back({"clone", [](A a) { return copied(a.tensor(0), dtype_of(a[0]), a.name(1)); },
                   Operator::sees_negation});
    all.push_back({"_to_copy",
                   [](A a) {
                       require(a[0].array() && (!a.has(3) || a.name(3) == "frit") &&
                               (!a.has(2) || a.name(2) == "strided"));
                       return copied(a.tensor(0), a.dtype(1).value_or(dtype_of(a[0])), a.name(6));
                   },
                   Operator::sees_negation});
    all.push_back({"arange", [](A a) { return range(a, 0, a.number(0), 1, 1); }});
    all.push_back({"arange.start", [](A a) { return range(a, a.number(0), a.number(1), 1, 2); }});
    all.push_back({"arange.start_step arange.start_out",
                   [](A a) { return range(a, a.number(0), a.number(1), a.number(2), 3); }});
    all.push_back({"linspace.out", evenly_spaced});
    all.push_back({"eye.out", [](A a) -> Results {
                       return eye(engine::current_engine(), a.integer(0), a.integer(0), 0,
                                  dtype_of(a[1]));
                   }});
    all.push_back({"eye.m_out", [](A a) -> Results {
                       return eye(engine::current_engine(), a.integer(0), a.integer(1), 0,
                                  dtype_of(a[2]));
                   }});
    all.push_back({"_local_scalar_dense", only_element});
}

}  // namespace frit::aten
