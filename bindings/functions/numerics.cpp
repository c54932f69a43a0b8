#include "numpy/numerics.hpp"

#include "array/algebra.hpp"
#include "functions.hpp"
#include "numpy/fourier.hpp"
#include "numpy/joining.hpp"
#include "numpy/reductions.hpp"

namespace frit::python {
namespace {

nb::object difference(const Arguments& a) {
    const NDArray source = to_array(a[0]);
    if (source.rank() == 0)
        throw ValueError("diff requires input that is at least one dimensional");
    const int axis = array::normal_axis(to_integer(a[2]), source.rank());
    if (to_integer(a[1]) == 0) return array_object(a[0]) ? nb::borrow(a[0]) : wrap(source);
    Dims end_shape = source.shape();
    end_shape[axis] = 1;
    std::vector<NDArray> parts;
    for (const nb::handle part : {a[3], a[0], a[4]}) {
        if (part.is_none()) continue;
        const NDArray given = part.is(a[0]) ? source : to_array(part);
        parts.push_back(given.rank() == 0 ? array::broadcast_to(given, end_shape) : given);
    }
    return wrap(array::difference(parts.size() == 1 ? source : array::concatenate(parts, axis),
                                  to_integer(a[1]), axis));
}

NDArray vector_of(nb::handle given) {
    const NDArray array = to_array(given);
    return array.rank() == 0 ? array::flatten(array) : array;
}

nb::object is_close(const Arguments& a) {
    const auto tolerance = [](nb::handle given, double otherwise) {
        return given.is_none() ? nb::float_(otherwise) : nb::borrow(given);
    };
    const nb::object relative = tolerance(a[2], 1e-5);
    const nb::object absolute = tolerance(a[3], 1e-8);
    return wrap(array::is_close(Operand(a[0]).input(), Operand(a[1]).input(),
                                Operand(relative).input(), Operand(absolute).input(),
                                is_true(a[4])));
}

}  // namespace

void bind_numerics(const Functions& define) {
    define.function("diff", "a, n=1, axis=-1, prepend?, append?", difference);
    define.function("_gradient", "f, spacing, axis, edge_order", [](const Arguments& a) {
        const NDArray values = to_array(a[0]);
        const std::optional<DType> dtype =
            number_in(a[1]) ? std::optional(graph::part_of(array::average_dtype(values, {})))
                            : std::nullopt;
        return wrap(array::gradient(values, to_array(a[1], dtype),
                                    array::normal_axis(to_integer(a[2]), values.rank()),
                                    static_cast<int>(to_integer(a[3]))));
    });
    define.function("interp", "x, xp, fp, left?, right?", [](const Arguments& a) {
        return wrap(array::interpolate(to_array(a[0]), to_array(a[1]), to_array(a[2]),
                                       to_optional_array(a[3]), to_optional_array(a[4])));
    });
    define.function("convolve", "a, v, mode?", [](const Arguments& a) {
        if (PyLong_Check(a[2].ptr())) throw Unsupported();
        return wrap(array::convolve(vector_of(a[0]), vector_of(a[1]),
                                    a[2].is_none() ? "full" : nb::str(a[2]).c_str()));
    });
    define.function("_fft", "a, axes, lengths, inverse, real, normalisation, out",
                    [](const Arguments& a) {
                        return wrap(array::fourier_transform(
                            to_array(a[0]), {to_dims(a[1]), to_dims(a[2]), is_true(a[3]),
                                             is_true(a[4]), to_number(a[5]).real()}));
                    });
    define.function("isclose", "a, b, rtol?, atol?, equal_nan?", is_close);
    define.both("round", "a, decimals=0, out?", [](const Arguments& a) {
        if (number_in(a[0]) && a[2].is_none()) return numpy().attr("round")(a[0], a[1]);
        return wrap(array::round(to_array(a[0]), to_integer(a[1])));
    });
}

}  // namespace frit::python
