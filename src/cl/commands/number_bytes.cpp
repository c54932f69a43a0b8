#include "cl/commands/number_bytes.hpp"

#include <bit>
#include <cmath>

#include "cl/building/signature.hpp"
#include "os/compiler.hpp"
#include "support/dtype_table.hpp"

namespace frit::cl {
namespace {

using Form = detail::Number::Form;

static_assert(std::endian::native == std::endian::little, "a number is a word's first bytes");

std::optional<std::uint64_t> half_bits(double value) {
    const std::uint64_t sign = std::signbit(value) ? 0x8000 : 0;
    if (!std::isfinite(value)) return sign | (std::isnan(value) ? 0x7e00 : 0x7c00);
    if (std::abs(value) >= 65520) return std::nullopt;
    const int exponent = std::max(std::ilogb(value), -14);
    // The leading one, and a carry from rounding, add to the exponent.
    const double steps = std::nearbyint(std::scalbn(std::abs(value), 10 - exponent));
    return sign | (((exponent + 14) << 10) + static_cast<std::uint64_t>(steps));
}

std::optional<std::uint64_t> real_bits(const detail::Number& number, DType type) {
    if (number.form == Form::huge_integer && std::isinf(number.real)) return std::nullopt;
    if (type == DType::float64) return std::bit_cast<std::uint64_t>(number.real);
    if (type == DType::float16) return half_bits(number.real);
    auto single = static_cast<float>(number.real);
    if (number.form == Form::integer) {  // through a double it would be rounded twice
        single = number.negative ? static_cast<float>(static_cast<std::int64_t>(number.bits))
                                 : static_cast<float>(number.bits);
    }
    if (std::isinf(single) && !std::isinf(number.real)) return std::nullopt;
    return std::bit_cast<std::uint32_t>(single);
}

std::optional<std::uint64_t> integer_bits(const detail::Number& number, DType type) {
    if (number.form == Form::huge_integer || std::abs(number.real) > 0x1p64) return std::nullopt;
    os::Int128 value = number.bits;
    if (number.negative) value = static_cast<std::int64_t>(number.bits);
    if (number.form != Form::integer) value = static_cast<os::Int128>(number.real);
    const bool is_signed = info(type).category == Category::signed_integer;
    const os::Int128 end = os::Int128{1} << (info(type).size * 8 - (is_signed ? 1 : 0));
    if (value >= end || value < (is_signed ? -end : 0)) return std::nullopt;
    return static_cast<std::uint64_t>(value);
}

}  // namespace

std::optional<std::string> bytes_of(const detail::Number& number, DType type) {
    const auto bits = is_real(type) ? real_bits(number, type) : integer_bits(number, type);
    if (!bits) return std::nullopt;
    return std::string(reinterpret_cast<const char*>(&*bits), info(type).size);
}

}  // namespace frit::cl
