#pragma once

#include <concepts>

// What Frit needs of GCC and Clang beyond standard C++.
namespace frit::os {

using Int128 = __int128_t;
using Uint128 = __uint128_t;

/// Multiplies `product` by `factor`. False if the result does not fit.
template <std::integral T>
bool multiply_within_range(T& product, T factor) {
    return !__builtin_mul_overflow(product, factor, &product);
}

inline bool has_avx512() {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx512dq");
#else
    return false;
#endif
}

}  // namespace frit::os
