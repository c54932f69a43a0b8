#pragma once

#include "array/core/shapes.hpp"
#include "array/creation.hpp"
#include "array/elementwise.hpp"
#include "array/views.hpp"
#include "frit/error.hpp"
#include "support/text.hpp"

// NumPy's notation, for functions that are composed of others.
namespace frit::array {

inline NDArray operator+(const Input& a, const Input& b) { return apply("add", {a, b}); }
inline NDArray operator-(const Input& a, const Input& b) { return apply("subtract", {a, b}); }
inline NDArray operator*(const Input& a, const Input& b) { return apply("multiply", {a, b}); }
inline NDArray operator/(const Input& a, const Input& b) { return apply("divide", {a, b}); }
inline NDArray operator%(const Input& a, const Input& b) { return apply("remainder", {a, b}); }
inline NDArray operator<(const Input& a, const Input& b) { return apply("less", {a, b}); }
inline NDArray operator>(const Input& a, const Input& b) { return apply("greater", {a, b}); }
inline NDArray operator<=(const Input& a, const Input& b) { return apply("less_equal", {a, b}); }
inline NDArray operator>=(const Input& a, const Input& b) { return apply("greater_equal", {a, b}); }
inline NDArray operator&(const Input& a, const Input& b) { return apply("bitwise_and", {a, b}); }
inline NDArray operator|(const Input& a, const Input& b) { return apply("bitwise_or", {a, b}); }
inline NDArray operator-(const NDArray& a) { return apply("negative", {a}); }
inline NDArray operator!(const NDArray& a) { return apply("logical_not", {a}); }

inline NDArray of(Op op, const NDArray& a) { return apply(op, {a}); }
inline NDArray equal(const Input& a, const Input& b) { return apply("equal", {a, b}); }
inline NDArray floor_divide(const Input& a, const Input& b) {
    return apply("floor_divide", {a, b});
}
inline NDArray absolute(const NDArray& a) { return apply("absolute", {a}); }
inline NDArray is_nan(const NDArray& a) { return apply("isnan", {a}); }
inline NDArray where(const Input& condition, const Input& a, const Input& b) {
    return apply("where", {condition, a, b});
}
inline NDArray clamp(const Input& a, const Input& least, const Input& most) {
    return apply("minimum", {apply("maximum", {a, least}), most});
}

/// The view with Python's `start:stop:step` on one axis.
NDArray slice_along(const NDArray& array, int axis, const Slice& slice);
inline NDArray reversed(const NDArray& array, int axis) {
    return slice_along(array, axis, {.step = -1});
}
/// The view without that axis.
NDArray element_along(const NDArray& array, int axis, std::int64_t index);
NDArray move_axis(const NDArray& array, int from, int to);
/// In C order: a view if strides allow one, else a copy.
inline NDArray flatten(const NDArray& array) { return reshape(array, {array.size()}); }
/// A vector that broadcasts along that axis of an array of that rank.
NDArray along(const NDArray& vector, int axis, int rank);
/// The int64s from 0 to `count - 1`, on the device of `beside`.
NDArray count_to(const NDArray& beside, std::int64_t count);
inline NDArray zeros_like(const NDArray& array) {
    return full(array.engine(), array.shape(), 0, array.dtype());
}
/// A new array in C order, which is never a scalar.
NDArray c_copy(const NDArray& array);
/// Returns `array` itself if its axes are in that memory order without gaps, or else such a copy.
NDArray lying_in(const Dims& order, const NDArray& array);
/// NumPy's order "A": Fortran order if the array is contiguous only in that order, else C order.
Dims fortran_or_c_order(const NDArray& array);
/// While this is set, the arrays that this thread makes are for `frit.cupy`.
inline thread_local bool makes_cupys_arrays = false;
/// False for CuPy's arrays and those of `frit.cl.array`, whose users' kernels expect C order.
bool follows_numpys_order(const NDArray& array);

/// These read an array of one element, and wait for it.
double read_real(const NDArray& array);
std::int64_t read_integer(const NDArray& array);

/// An array and the axis to work along. If no axis is given, the array is flattened.
struct Along {
    Along(const NDArray& given, std::optional<std::int64_t> chosen);

    std::int64_t length() const { return array.shape()[axis]; }

    NDArray array;
    int axis;
};

}  // namespace frit::array
