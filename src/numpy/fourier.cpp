#include "numpy/fourier.hpp"

#include <cmath>
#include <numbers>

#include "array/algebra.hpp"
#include "array/complex.hpp"
#include "array/core/promotion.hpp"
#include "array/function.hpp"
#include "array/writes.hpp"
#include "numpy/indexing.hpp"
#include "primitives/primitives.hpp"

// Only the forward transform is a primitive. The inverse is the forward one between two
// conjugations, which fuse with the maps before and after it.
namespace frit::array {
namespace {

using std::int64_t;

constexpr int64_t least_halved = 1 << 14;  // elements that are worth the further kernels

NDArray conjugate(const NDArray& array) { return apply("conjugate", {array}); }

// A complex product would turn an infinite part into NaN.
NDArray scaled(const NDArray& array, double factor) {
    if (!graph::is_complex(array.dtype())) return array * factor;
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

/// The transforms between a real signal and the first half of its spectrum, along one axis. A large
/// signal of even length is packed into half as many complex numbers, whose spectrum holds those of
/// its even and its odd samples.
class RealAxis {
public:
    RealAxis(int axis, int64_t length, DType dtype)
        : axis_(axis), length_(length), half_(length / 2), dtype_(dtype) {}

    NDArray forward(const NDArray& signal) const {
        if (!is_packed(signal))
            return slice_along(transform(as_dtype(signal, dtype_)), axis_, {0, half_ + 1});
        const NDArray real = as_dtype(signal, graph::part_of(dtype_));
        const NDArray packed = transform(complex_of(slice_along(real, axis_, {0, {}, 2}),
                                                    slice_along(real, axis_, {1, {}, 2}), dtype_));
        const NDArray terms = count_to(signal, half_ + 1);
        const auto term = [&](const NDArray& k) {
            return scaled(take(packed, where(k < half_, k, 0), axis_), 0.5);
        };
        const NDArray own = term(terms);
        const NDArray mirror = conjugate(term(half_ - terms));
        return own + mirror + turns(terms, signal.rank()) * (own - mirror);
    }

    /// Takes the conjugate of the half spectrum, and returns `length` times the signal.
    NDArray backward(const NDArray& given) const {
        const NDArray terms = along(count_to(given, half_ + 1), axis_, given.rank());
        // The terms that are their own mirror images count as real.
        const NDArray is_real = equal(terms, 0) | equal(terms * 2, length_);
        const NDArray spectrum =
            complex_of(real_of(given), where(is_real, 0, imaginary_of(given)), dtype_);
        if (!is_packed(given)) {
            NDArray whole = c_copy(with_length(spectrum, axis_, length_));
            assign(slice_along(whole, axis_, {half_ + 1}),
                   conjugate(slice_along(spectrum, axis_, {(length_ - 1) / 2, 0, -1})));
            return real_of(transform(whole));
        }
        const NDArray own = slice_along(spectrum, axis_, {0, half_});
        const NDArray mirror = conjugate(slice_along(spectrum, axis_, {half_, 0, -1}));
        const NDArray packed =
            transform(own + mirror + turns(count_to(given, half_), given.rank()) * (own - mirror));
        const NDArray pairs = expand_dims(packed, {axis_ + 1});
        const NDArray is_odd = along(count_to(given, 2) > 0, axis_ + 1, pairs.rank());
        Dims shape = given.shape();
        shape[axis_] = length_;
        return reshape(c_copy(where(is_odd, -imaginary_of(pairs), real_of(pairs))), shape);
    }

private:
    bool is_packed(const NDArray& array) const {
        return length_ % 2 == 0 && array.size() >= least_halved;
    }

    NDArray transform(const NDArray& array) const { return fourier_over(array, {axis_}); }

    // Returns -i exp(-i pi k / half). Angles within a quarter turn make its zeros exact.
    NDArray turns(const NDArray& k, int rank) const {
        const auto minus_sine = [&](const NDArray& steps) {
            const double step = -std::numbers::pi / static_cast<double>(length_);
            return apply("sin", {as_dtype(steps, graph::part_of(dtype_)) * step});
        };
        const NDArray nearest = apply("minimum", {k, half_ - k});
        return along(complex_of(minus_sine(nearest * 2), minus_sine(half_ - k * 2), dtype_), axis_,
                     rank);
    }

    int axis_;
    int64_t length_;
    int64_t half_;
    DType dtype_;
};

// `array` is in C order, and the result has no normalisation.
NDArray unnormalised(NDArray array, const Transform& how) {
    const DType dtype = graph::is_inexact(array.dtype()) ? promote(array.dtype(), DType::complex64)
                                                         : DType::complex128;
    const int last = static_cast<int>(how.axes.size()) - 1;
    Dims complex_axes;
    for (int i = 0; i <= last; ++i) {
        const bool is_real = how.real && i == last;
        const int64_t length = is_real && how.inverse ? how.lengths[i] / 2 + 1 : how.lengths[i];
        array = with_length(array, static_cast<int>(how.axes[i]), length);
        if (!is_real) complex_axes.push_back(how.axes[i]);
    }
    const auto transform = [&](const NDArray& given) {
        return complex_axes.empty() ? given : fourier_over(given, complex_axes);
    };
    const RealAxis real(static_cast<int>(how.axes[last]), how.lengths[last], dtype);
    if (!how.inverse) return transform(how.real ? real.forward(array) : as_dtype(array, dtype));
    const NDArray result = transform(conjugate(as_dtype(array, dtype)));
    return how.real ? real.backward(result) : conjugate(result);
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
    NDArray result = unnormalised(transpose(array, order), how);
    if (how.normalisation != 0) {
        const auto count = static_cast<double>(how.lengths.product());
        result = scaled(result, std::pow(count, -how.normalisation));
    }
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
