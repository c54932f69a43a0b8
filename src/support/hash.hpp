#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace frit {

/// The XXH3-128 hash, as 32 hexadecimal digits that are the same in every process. It names and
/// checks the entries of caches, and is not cryptographic.
std::string digest(std::string_view bytes);

/// The SplitMix64 finaliser: a bijection in which every input bit affects every output bit.
constexpr std::uint64_t scramble(std::uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
}

}  // namespace frit
