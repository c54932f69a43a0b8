#include "numpy/products.hpp"

#include "array/algebra.hpp"
#include "functions.hpp"
#include "numpy/einsum.hpp"

namespace frit::python {
namespace {

nb::object tensordot(const Arguments& a) {
    const NDArray first = to_array(a[0]);
    const NDArray second = to_array(a[1]);
    std::array<Dims, 2> axes;
    if (PyLong_Check(a[2].ptr()) || number_in(a[2])) {
        const std::int64_t count = to_integer(a[2]);
        for (std::int64_t axis = 0; axis < count; ++axis) {
            axes[0].push_back(axis - count);
            axes[1].push_back(axis);
        }
    } else if (nb::len(a[2]) == 2) {
        axes = {to_dims(a[2][0]), to_dims(a[2][1])};
    } else {
        throw Unsupported();
    }
    return wrap(array::c_copy(array::tensordot(first, second, axes[0], axes[1])));
}

nb::object dot(const Arguments& a) {
    const NDArray result = array::dot(to_array(a[0]), to_array(a[1]));
    const NDArray* out = array_in(a[2]);
    if (out && (out->dtype() != result.dtype() || !out->layout().is_contiguous())) {
        throw ValueError(
            text("dot: the output must be a C array of {}", graph::name_of(result.dtype())));
    }
    return wrap(result);
}

}  // namespace

void bind_products(const Functions& define) {
    define.function("matmul", "x1, x2, out?", [](const Arguments& a) {
        const NDArray first = to_array(a[0]);
        const NDArray second = to_array(a[1]);
        return wrap(array::with_batch_order(array::matmul(first, second), first, second));
    });
    define.both("dot", "a, b, out?", dot);
    define.function("inner", "a, b", [](const Arguments& a) {
        return wrap(array::inner(to_array(a[0]), to_array(a[1])));
    });
    define.function("tensordot", "a, b, axes=2", tensordot);
    define.function("kron", "a, b", [](const Arguments& a) {
        return wrap(array::kron(to_array(a[0]), to_array(a[1])));
    });
    define.function("_einsum", "subscripts, operands, out?", [](const Arguments& a) {
        return wrap(array::einsum(nb::str(a[0]).c_str(), to_arrays(a[1])));
    });
    define.function("_matrix_power", "a, n", [](const Arguments& a) {
        return wrap(array::matrix_power(to_array(a[0]), to_integer(a[1])));
    });
}

}  // namespace frit::python
