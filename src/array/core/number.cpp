#include "array/core/number.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "frit/error.hpp"
#include "support/text.hpp"

namespace frit::array {
namespace {

constexpr double beyond_any_dtype = 0x1p100;

double round_to_half(double value) {
    constexpr int digits = 11;
    constexpr int least_normal_exponent = -13;
    constexpr double largest = 65504;
    if (!std::isfinite(value)) return value;
    int exponent = 0;
    std::frexp(value, &exponent);
    const int last_digit = std::max(exponent, least_normal_exponent) - digits;
    const double rounded = std::ldexp(std::nearbyint(std::ldexp(value, -last_digit)), last_digit);
    if (std::abs(rounded) <= largest) return rounded;
    return std::copysign(std::numeric_limits<double>::infinity(), value);
}

// Like PyTorch and ml_dtypes, this goes by way of a float.
double round_to_bfloat(double value) {
    if (std::isnan(value)) return std::numeric_limits<double>::quiet_NaN();
    const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(value));
    return std::bit_cast<float>((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000);
}

Number whole_part(double value) {
    if (std::isnan(value)) throw ValueError("cannot convert float NaN to integer");
    if (std::isinf(value)) throw OverflowError("cannot convert float infinity to integer");
    return Number::huge(value);
}

}  // namespace

double round_to(DType dtype, double value) {
    if (dtype == DType::float16) return round_to_half(value);
    if (dtype == DType::bfloat16) return round_to_bfloat(value);
    return dtype == DType::float32 ? static_cast<float>(value) : value;
}

Number Number::huge(double nearest) {
    Number number(0);
    number.integer_ =
        static_cast<Integer>(std::clamp(nearest, -beyond_any_dtype, beyond_any_dtype));
    number.real_ = nearest;
    return number;
}

Number Number::complex(double real, double imaginary) {
    Number number(real);
    number.category_ = graph::Category::complex;
    number.imaginary_ = imaginary;
    return number;
}

Number Number::with_dtype(DType dtype) const {
    Number number = *this;
    number.dtype_ = dtype;
    return number;
}

DType Number::dtype() const {
    if (dtype_) return *dtype_;
    if (category_ == graph::Category::boolean) return DType::bool_;
    if (category_ == graph::Category::complex) return DType::complex128;
    if (!is_integer()) return DType::float64;
    return !fits(DType::int64) && fits(DType::uint64) ? DType::uint64 : DType::int64;
}

bool Number::fits(DType dtype) const {
    const Integer values = Integer{1} << (8 * graph::size_of(dtype));
    const Integer least = graph::is_signed(dtype) ? -values / 2 : 0;
    return integer_ >= least && integer_ < least + values;
}

std::uint64_t Number::bits_as(DType dtype) const {
    if (dtype == DType::bool_) return real_ != 0 || imaginary_ != 0 ? 1 : 0;
    if (category_ == graph::Category::complex && !dtype_) {
        throw TypeError(text("cannot convert a Python complex to {}", graph::name_of(dtype)));
    }
    if (dtype == DType::float64) return std::bit_cast<std::uint64_t>(real_);
    if (graph::is_floating(dtype)) {
        return std::bit_cast<std::uint32_t>(static_cast<float>(round_to(dtype, real_)));
    }
    const Number whole = is_integer() ? *this : whole_part(real_);
    if (!dtype_ && !whole.fits(dtype)) {
        throw OverflowError(text("Python integer {:.0f} out of bounds for {}", std::trunc(real_),
                                 graph::name_of(dtype)));
    }
    return static_cast<std::uint64_t>(whole.integer_);
}

}  // namespace frit::array
