#pragma once

#include <cstdint>

namespace frit {

constexpr std::int64_t divide_up(std::int64_t amount, std::int64_t unit) {
    return (amount + unit - 1) / unit;
}

constexpr std::int64_t round_up(std::int64_t amount, std::int64_t unit) {
    return divide_up(amount, unit) * unit;
}

/// The remainder in [0, modulus), for a negative `amount` too.
constexpr std::int64_t modulo(std::int64_t amount, std::int64_t modulus) {
    return (amount % modulus + modulus) % modulus;
}

}  // namespace frit
