#pragma once

#include "primitives/pcg.hpp"
#include "primitives/primitive.hpp"

// What the primitives of `pcg.hpp` share. Their names start with "pcg".
namespace frit::array {

/// The macros that `pcg.cl` needs.
std::string pcg_preamble(const Launches& launches);

/// These give a kernel's `ulong` arguments.
inline Number low_bits(Pcg64::Wide number) {
    return Number(static_cast<std::uint64_t>(number)).with_dtype(DType::uint64);
}
inline Number high_bits(Pcg64::Wide number) { return low_bits(number >> 64); }

/// Call this before recording a draw. A pending draw takes no memory, so the limit on retained
/// bytes cannot see it, and a loop such as `total += draw` would need all its draws at once.
void store_used_draws(Engine& engine);

}  // namespace frit::array
