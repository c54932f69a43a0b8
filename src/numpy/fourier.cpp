#include "numpy/fourier.hpp"

#include <cmath>

#include "array/algebra.hpp"
#include "array/complex.hpp"
#include "array/core/promotion.hpp"
#include "array/function.hpp"
#include "array/writes.hpp"
#include "primitives/primitives.hpp"

// The inverse of a complex transform is the forward one between two conjugations, which fuse with
// the maps before and after it.
namespace frit::array {
namespace {

using std::int64_t;

NDArray conjugate(const NDArray& array) { return apply("conjugate", {array}); }

// A complex product would turn an infinite part into NaN.
NDArray scaled(const NDArray& array, double factor) {
    return complex_of(real_of(array) * factor, imaginary_of(array) * factor, array.dtype());
}

NDArray with_length(const NDArray& array, int axis, int64_t length) {
    Dims shape = array.shape();
    if (shape[axis] >= length) return slice_along(array, axis, {0, length});
    shape[axis] = length;
    NDArray longer = full(array.engine(), shape, 0, array.dtype());
    assign(slice_along(longer, axis, {0, array.shape()[axis]}), array);
    return longer;
}

// Other real signals are transformed as complex ones.
bool stays_real(const NDArray& array, int axis, int64_t length) {
    return axis == array.rank() - 1 && has_real_transform(length);
}

NDArray half_spectrum(const NDArray& signal, int axis, DType dtype) {
    const int64_t length = signal.shape()[axis];
    if (stays_real(signal, axis, length))
        return spectra_of_rows(as_dtype(signal, graph::part_of(dtype)));
    return slice_along(fourier_over(as_dtype(signal, dtype), {axis}), axis, {0, length / 2 + 1});
}

NDArray real_signal(const NDArray& given, int axis, int64_t length) {
    const NDArray terms = along(count_to(given, length / 2 + 1), axis, given.rank());
    // The terms that are their own mirror images count as real.
    const NDArray is_real = equal(terms, 0) | equal(terms * 2, length);
    const NDArray half =
        complex_of(real_of(given), where(is_real, 0, imaginary_of(given)), given.dtype());
    if (stays_real(given, axis, length)) return rows_from_spectra(half);
    NDArray whole = c_copy(with_length(conjugate(half), axis, length));
    assign(slice_along(whole, axis, {length / 2 + 1}),
           slice_along(half, axis, {(length - 1) / 2, 0, -1}));
    return real_of(fourier_over(whole, {axis}));
}

NDArray transformed_in_c_order(NDArray array, const Transform& how) {
    const DType dtype = graph::is_inexact(array.dtype()) ? promote(array.dtype(), DType::complex64)
                                                         : DType::complex128;
    const int last = static_cast<int>(how.axes.size()) - 1;
    const auto real_axis = static_cast<int>(how.axes[last]);
    Dims complex_axes;
    for (int i = 0; i <= last; ++i) {
        const bool is_real = how.real && i == last;
        const int64_t length = is_real && how.inverse ? how.lengths[i] / 2 + 1 : how.lengths[i];
        array = with_length(array, static_cast<int>(how.axes[i]), length);
        if (!is_real) complex_axes.push_back(how.axes[i]);
    }
    const bool starts_real = how.real && !how.inverse;
    array = starts_real ? half_spectrum(array, real_axis, dtype) : as_dtype(array, dtype);
    array = how.inverse ? conjugate(fourier_over(conjugate(array), complex_axes))
                        : fourier_over(array, complex_axes);
    if (how.normalisation != 0)
        array =
            scaled(array, std::pow(static_cast<double>(how.lengths.product()), -how.normalisation));
    return how.real && how.inverse ? real_signal(array, real_axis, how.lengths[last]) : array;
}

NDArray transformed(const NDArray& array, Transform how) {
    for (const int64_t length : how.lengths) {
        if (length < 1)
            throw ValueError(text("Invalid number of FFT data points ({}) specified.", length));
    }
    if (how.real && !how.inverse && graph::is_complex(array.dtype())) {
        throw TypeError(
            text("rfft: the input must be real, not {}", graph::name_of(array.dtype())));
    }
    const Dims order = memory_order(array.layout());
    Dims place_in_order = order;
    for (int i = 0; i < array.rank(); ++i) place_in_order[order[i]] = i;
    for (int64_t& axis : how.axes) axis = place_in_order[axis];
    const NDArray result = transformed_in_c_order(transpose(array, order), how);
    const bool stays_half =
        how.real && how.inverse && how.axes.size() == 1 && array.dtype() == DType::float16;
    return copy_as(transpose(result, place_in_order), stays_half ? DType::float16 : result.dtype(),
                   &order);
}

}  // namespace

NDArray fourier_transform(const NDArray& array, const Transform& how) {
    Function function("fft", {array});
    return function.returns(transformed(array, how), Gradient());
}

}  // namespace frit::array
