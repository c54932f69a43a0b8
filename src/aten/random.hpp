#pragma once

#include <cstdint>

namespace frit::aten {

/// The device's default generator. Each call that draws numbers takes one key from it.
struct RandomState {
    std::uint64_t seed = 0;
    std::uint64_t keys_drawn = 0;
};

RandomState random_state();
void set_random_state(const RandomState& state);
std::uint64_t next_key();

}  // namespace frit::aten
