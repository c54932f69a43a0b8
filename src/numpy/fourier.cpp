#include "numpy/fourier.hpp"

#include <cmath>

#include "array/algebra.hpp"
#include "array/complex.hpp"
#include "array/core/promotion.hpp"
#include "array/function.hpp"
#include "array/writes.hpp"
#include "primitives/primitives.hpp"

namespace frit::array {
namespace {

using std::int64_t;

NDArray conjugate(const NDArray& array) { return apply("conjugate", {array}); }

// Each of these works along the last axis.
NDArray with_length(const NDArray& lines, int64_t length) {
    const int last = lines.rank() - 1;
    if (lines.shape()[last] >= length) return slice_along(lines, last, {0, length});
    Dims shape = lines.shape();
    shape[last] = length;
    NDArray longer = full(lines.engine(), shape, 0, lines.dtype());
    assign(slice_along(longer, last, {0, lines.shape()[last]}), lines);
    return longer;
}

NDArray whole_spectrum(const NDArray& given, int64_t length) {
    const int last = given.rank() - 1;
    const NDArray half = with_length(given, length / 2 + 1);
    NDArray whole = c_copy(with_length(half, length));
    // The terms that are their own mirror images count as real.
    const NDArray own_mirrors =
        slice_along(whole, last, {0, {}, length % 2 == 0 ? length / 2 : length});
    assign(own_mirrors, real_of(own_mirrors));
    assign(slice_along(whole, last, {length / 2 + 1}),
           conjugate(slice_along(half, last, {(length - 1) / 2, 0, -1})));
    return whole;
}

// The inverse is the forward transform between two conjugations, which fuse with the copies.
NDArray transformed(const NDArray& array, const Transform& how) {
    const int last = array.rank() - 1;
    const int64_t given = array.shape()[how.axis];
    const int64_t length = how.length.value_or(how.real && how.inverse ? 2 * (given - 1) : given);
    if (length < 1)
        throw ValueError(text("Invalid number of FFT data points ({}) specified.", length));
    if (how.real && !how.inverse && graph::is_complex(array.dtype())) {
        throw TypeError(
            text("rfft: the input must be real, not {}", graph::name_of(array.dtype())));
    }
    const DType dtype = graph::is_inexact(array.dtype()) ? promote(array.dtype(), DType::complex64)
                                                         : DType::complex128;
    NDArray lines = as_dtype(move_axis(array, how.axis, last), dtype);
    lines = how.real && how.inverse ? whole_spectrum(lines, length) : with_length(lines, length);
    lines = how.inverse ? conjugate(fourier_rows(conjugate(lines))) : fourier_rows(lines);
    if (how.real)
        lines = how.inverse ? real_of(lines) : slice_along(lines, last, {0, length / 2 + 1});
    if (how.normalisation != 0)
        lines = lines * std::pow(static_cast<double>(length), -how.normalisation);
    const Dims order = memory_order(array.layout());
    const bool stays_half = how.real && how.inverse && array.dtype() == DType::float16;
    return copy_as(move_axis(lines, last, how.axis), stays_half ? DType::float16 : lines.dtype(),
                   &order);
}

}  // namespace

NDArray fourier_transform(const NDArray& array, const Transform& how) {
    Function function("fft", {array});
    return function.returns(transformed(array, how), Gradient());
}

}  // namespace frit::array
