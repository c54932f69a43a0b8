#include "support/hash.hpp"

#include "support/text.hpp"

namespace frit {

std::string digest(std::string_view bytes) {
    using Wide = __uint128_t;
    constexpr Wide prime = (Wide{1} << 88) + 0x13b;
    Wide state = (Wide{0x6c62272e07bb0142} << 64) + 0x62b821756295c58d;
    for (const char byte : bytes) state = (state ^ static_cast<unsigned char>(byte)) * prime;
    return text("{:016x}{:016x}", static_cast<std::uint64_t>(state >> 64),
                static_cast<std::uint64_t>(state));
}

}  // namespace frit
