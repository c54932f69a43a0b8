#include <bit>

#include "primitives/pcg_parts.hpp"

namespace frit::array {

Pcg64::Jump Pcg64::jump_of(std::uint64_t outputs) const {
    Jump whole{1, 0};
    for (Jump part{factor, increment}; outputs != 0; outputs /= 2) {
        if (outputs % 2 != 0)
            whole = {whole.factor * part.factor, whole.addend * part.factor + part.addend};
        part = {part.factor * part.factor, part.addend * part.factor + part.addend};
    }
    return whole;
}

std::uint64_t Pcg64::next() {
    skip({factor, increment});
    return std::rotr(static_cast<std::uint64_t>(state >> 64 ^ state),
                     static_cast<int>(state >> 122));
}

std::string pcg_preamble(const Launches& launches) {
    return text("#define LANES {}\n#define FACTOR_HIGH {}UL\n#define FACTOR_LOW {}UL\n",
                launches.is_cpu() ? 8 : 1, static_cast<std::uint64_t>(Pcg64::factor >> 64),
                static_cast<std::uint64_t>(Pcg64::factor));
}

}  // namespace frit::array
