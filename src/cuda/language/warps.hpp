#pragma once

#include "cuda/language/tokens.hpp"

namespace frit::cuda {

/// Puts definitions of the shuffles and votes that `source` calls before it. They are CUDA C, and
/// go through shared memory with barriers, since no device need run a warp's threads together.
/// `__syncwarp` becomes a barrier of the whole block.
Tokens with_warp_functions(const Tokens& source);

}  // namespace frit::cuda
