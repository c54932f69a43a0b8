#include "array/creation.hpp"

#include <cmath>

#include "array/core/promotion.hpp"
#include "array/core/shapes.hpp"
#include "array/elementwise.hpp"
#include "array/views.hpp"
#include "array/writes.hpp"
#include "engine/registry.hpp"
#include "functions.hpp"
#include "support/text.hpp"

namespace frit::python {
namespace {

Dims plain_order(nb::handle order, int rank) {
    if (order.is_none() || order.equal(nb::str("C"))) return array::c_order(rank);
    if (order.equal(nb::str("F"))) return array::fortran_order(rank);
    throw Unsupported();
}

bool passes_on_order(const NDArray& model, nb::handle order) {
    return model.inherits_order() && !order.equal(nb::str("F"));
}

NDArray copy_in_order(const NDArray& source, DType dtype, const Dims& lying, nb::handle order) {
    NDArray result = array::copy_as(source, dtype, &lying);
    if (!passes_on_order(source, order)) result.set_inherits_order(false);
    return result;
}

nb::object filled(const Dims& shape, nb::handle value, std::optional<DType> dtype,
                  const Dims& order, bool inherits_order = false) {
    const Operand operand(value);
    const array::Input source = operand.input();
    Number number = source.array() ? Number(0) : source.number();
    // NumPy casts a float here, where an assignment would refuse NaN.
    if (!number.is_integer() && dtype && graph::is_integer(*dtype) &&
        !std::isfinite(number.real())) {
        number = to_number(numpy().attr("full")(1, value, numpy_dtype(*dtype))[0]);
    }
    NDArray result = array::requested(shape, number, dtype.value_or(source.dtype()), &order);
    if (!inherits_order) result.set_inherits_order(false);
    if (source.array()) array::assign(result, source);
    return wrap(std::move(result));
}

nb::object filled_like(nb::handle like, nb::handle value, nb::handle dtype, nb::handle order,
                       nb::handle shape) {
    const NDArray model = to_array(like);
    const Dims extents = shape.is_none() ? model.shape() : to_dims(shape);
    const Dims lying = extents.size() == model.rank() ? to_order(order, model, 'K')
                                                      : plain_order(order, extents.size());
    return filled(extents, value, to_dtype(dtype).value_or(model.dtype()), lying,
                  passes_on_order(model, order));
}

// `copy` is NumPy's: true always copies, `None` only if it must, and false never does.
nb::object convert(nb::handle object, nb::handle dtype, nb::handle order, nb::handle copy,
                   std::int64_t least_rank) {
    if (std::optional<NDArray> lazy = shared_with_lazy(object)) {
        const nb::object shared = wrap(std::move(*lazy));
        keep_on_device(*array_object(shared));
        return convert(shared, dtype, order, copy, least_rank);
    }
    const Array* given = array_object(object);
    // A copy needs no cell for the original, which may have to stay on the host.
    const bool is_copied = given && given->storage->is_large() && given->numpy() &&
                           !stays_on_device(*given) && is_true(copy);
    const NDArray* own = is_copied ? nullptr : array_in(object);
    const bool never = !copy.is_none() && !is_true(copy);
    NDArray result = own ? array::as_dtype(*own, to_dtype(dtype).value_or(own->dtype()))
                         : to_array(object, to_dtype(dtype));
    const Dims lying = to_order(order, result, 'K');
    const bool any_order = order.is_none() || order.equal(nb::str("K"));
    const bool reorders = !any_order && !permute(result.layout(), lying).is_contiguous();
    const bool shared = own && own->cell() == result.cell();
    if (never && (!shared || reorders)) {
        throw ValueError("Unable to avoid copy while creating an array as requested.");
    }
    if (reorders || is_copied || (shared && (own->is_scalar() || is_true(copy)))) {
        result = copy_in_order(result, result.dtype(), lying, order);
    } else if (shared && result.rank() >= least_rank) {
        return nb::borrow(object);
    }
    while (result.rank() < least_rank) result = array::expand_dims(result, {0});
    return wrap(std::move(result));
}

void bind_conversions(const Functions& define) {
    define.function(
        "array", "object, dtype?, *, copy=True, order?, ndmin?, subok?", [](const Arguments& a) {
            return convert(a[0], a[1], a[3], a[2], a[4].is_none() ? 0 : to_integer(a[4]));
        });
    for (const char* name : {"asarray", "asanyarray"}) {
        define.function(name, "a, dtype?, order?, *, copy?",
                        [](const Arguments& a) { return convert(a[0], a[1], a[2], a[3], 0); });
    }
    define.function("ascontiguousarray", "a, dtype?", [](const Arguments& a) {
        return convert(a[0], a[1], nb::str("C"), Py_None, 1);
    });
    define.function("asfortranarray", "a, dtype?", [](const Arguments& a) {
        return convert(a[0], a[1], nb::str("F"), Py_None, 1);
    });
    define.function("copy", "a, order?",
                    [](const Arguments& a) { return convert(a[0], Py_None, a[1], Py_True, 0); });
    define.method("copy", "a, order?", [](const Arguments& a) {
        const NDArray source = to_array(a[0]);
        const Dims order = to_order(a[1], source, 'C');
        return source.is_scalar() ? nb::borrow(a[0])
                                  : wrap(copy_in_order(source, source.dtype(), order, a[1]));
    });
    define.both("astype", "a, dtype, order?, casting?, subok?, copy=True", [](const Arguments& a) {
        const NDArray source = to_array(a[0]);
        const DType dtype = to_dtype(a[1]).value_or(DType::float64);
        if (!a[3].is_none() && !is_true(numpy().attr("can_cast")(numpy_dtype(source.dtype()),
                                                                 numpy_dtype(dtype), a[3]))) {
            throw TypeError(text("Cannot cast array data from {} to {} according to the rule '{}'",
                                 graph::name_of(source.dtype()), graph::name_of(dtype),
                                 nb::str(a[3]).c_str()));
        }
        const Dims order = to_order(a[2], source, 'K');
        const bool lies_so = a[2].is_none() || a[2].equal(nb::str("K")) ||
                             permute(source.layout(), order).is_contiguous();
        if (dtype == source.dtype() && lies_so && !is_true(a[5])) return nb::borrow(a[0]);
        NDArray result = copy_in_order(source, dtype, order, a[2]);
        return wrap(source.is_scalar() ? std::move(result).as_result() : std::move(result));
    });
}

void bind_fills(const Functions& define) {
    struct Fill {
        const char* name;
        const char* like;
        int value;
    };
    // `empty` is zeros, so that no result depends on what a buffer held before.
    for (const Fill fill :
         {Fill{"zeros", "zeros_like", 0}, {"empty", "empty_like", 0}, {"ones", "ones_like", 1}}) {
        define.function(fill.name, "shape, dtype?, order?", [fill](const Arguments& a) {
            const Dims shape = to_dims(a[0]);
            return filled(shape, nb::int_(fill.value), to_dtype(a[1]).value_or(DType::float64),
                          plain_order(a[2], shape.size()));
        });
        define.function(fill.like, "a, dtype?, order?, subok?, shape?", [fill](const Arguments& a) {
            return filled_like(a[0], nb::int_(fill.value), a[1], a[2], a[4]);
        });
    }
    define.function("full", "shape, fill_value, dtype?, order?", [](const Arguments& a) {
        const Dims shape = to_dims(a[0]);
        return filled(shape, a[1], to_dtype(a[2]), plain_order(a[3], shape.size()));
    });
    define.function("full_like", "a, fill_value, dtype?, order?, subok?, shape?",
                    [](const Arguments& a) { return filled_like(a[0], a[1], a[2], a[3], a[5]); });
}

void bind_ranges(const Functions& define) {
    define.function("arange", "start?, stop?, step?, dtype?", [](const Arguments& a) {
        const bool from_zero = a[0].is_none() || a[1].is_none();
        const Number start = from_zero ? Number(0) : to_number(a[0]);
        const Number stop = to_number(a[1].is_none() ? a[0] : a[1]);
        const Number step = a[2].is_none() ? Number(1) : to_number(a[2]);
        if (step.real() == 0 || to_dtype(a[3]) == DType::bool_ || start.imaginary() != 0 ||
            stop.imaginary() != 0 || step.imaginary() != 0)
            throw Unsupported();
        return wrap(array::arange(engine::current_engine(), start, stop, step, to_dtype(a[3])));
    });
    define.function(
        "_linspace", "start, stop, num?, endpoint=True, dtype?", [](const Arguments& a) {
            const std::array<array::Input, 3> ends{to_number(a[0]), to_number(a[1]), 1.0};
            return wrap(array::linspace(engine::current_engine(), ends[0].number().real(),
                                        ends[1].number().real(),
                                        a[2].is_none() ? 50 : to_integer(a[2]), is_true(a[3]),
                                        to_dtype(a[4]).value_or(array::promote(ends))));
        });
    define.function("eye", "N, M?, k?, dtype?", [](const Arguments& a) {
        // A diagonal beyond 64 bits is clipped, and misses the matrix all the same.
        const Py_ssize_t diagonal = a[2].is_none() ? 0 : PyNumber_AsSsize_t(a[2].ptr(), nullptr);
        if (diagonal == -1 && PyErr_Occurred()) throw nb::python_error();
        return wrap(array::eye(engine::current_engine(), to_integer(a[0]),
                               to_integer(a[1].is_none() ? a[0] : a[1]), diagonal,
                               to_dtype(a[3]).value_or(DType::float64)));
    });
    define.function("identity", "n, dtype?", [](const Arguments& a) {
        const std::int64_t size = to_integer(a[0]);
        return wrap(array::eye(engine::current_engine(), size, size, 0,
                               to_dtype(a[1]).value_or(DType::float64)));
    });
}

}  // namespace

void bind_creation(const Functions& define) {
    bind_conversions(define);
    bind_fills(define);
    bind_ranges(define);
}

}  // namespace frit::python
