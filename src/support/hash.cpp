#include "support/hash.hpp"

#define XXH_INLINE_ALL  // so that the wheel needs no shared library
#include <xxhash.h>

#include "support/text.hpp"

static_assert(XXH_VERSION_NUMBER >= 800, "XXH3 is stable only from xxHash 0.8 on");

namespace frit {

std::string digest(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return text("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace frit
