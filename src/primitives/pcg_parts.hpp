#pragma once

#include "primitives/pcg.hpp"
#include "primitives/primitive.hpp"

// What the primitives of `pcg.hpp` share.
namespace frit::array {

/// The macros that `pcg.cl` needs.
std::string pcg_preamble(const Launches& launches);

/// These give a kernel's `ulong` arguments.
inline Number low_bits(Pcg64::Wide number) {
    return Number(static_cast<std::uint64_t>(number)).with_dtype(DType::uint64);
}
inline Number high_bits(Pcg64::Wide number) { return low_bits(number >> 64); }

}  // namespace frit::array
