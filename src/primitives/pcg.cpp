#include <bit>

#include "engine/engine.hpp"
#include "primitives/pcg_parts.hpp"
#include "support/lock.hpp"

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

void store_used_draws(Engine& engine) {
    const EngineLock lock;
    std::vector<graph::Handle> used;
    for (graph::Value* value : engine.graph().pending()) {
        const graph::PrimitiveType* type = value->recipe().primitive.type;
        if (type && type->name.starts_with("pcg") && value->use_count() > 0)
            used.emplace_back(*value);
    }
    if (used.empty()) return;
    engine.compute(used);
    used.clear();
    engine.limits().limit_retained_bytes();
}

}  // namespace frit::array
