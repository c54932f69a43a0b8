#pragma once

#include <bit>
#include <concepts>
#include <cstdint>

namespace frit {

enum class DType : std::uint8_t {
    bool_,
    int8,
    int16,
    int32,
    int64,
    uint8,
    uint16,
    uint32,
    uint64,
    float16,
    float32,
    float64,
    complex64,
    complex128,
    bfloat16,
};

/// The dtype whose elements are `T`s.
template <class T>
    requires std::integral<T> || std::same_as<T, float> || std::same_as<T, double>
constexpr DType dtype_of() {
    if constexpr (std::same_as<T, bool>) return DType::bool_;
    if constexpr (std::floating_point<T>) return sizeof(T) == 4 ? DType::float32 : DType::float64;
    const DType narrowest = std::signed_integral<T> ? DType::int8 : DType::uint8;
    return static_cast<DType>(static_cast<int>(narrowest) + std::countr_zero(sizeof(T)));
}

}  // namespace frit
