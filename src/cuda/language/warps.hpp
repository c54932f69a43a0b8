#pragma once

#include "cuda/language/tokens.hpp"

namespace frit::cuda {

/// A kernel with shuffles or votes has shared memory for this many threads.
inline constexpr std::size_t largest_block_with_warps = 1024;
bool may_exchange_in_warps(std::string_view code);

/// Puts definitions of the shuffles and votes that `source` calls before it. They are CUDA C, and
/// go through shared memory with barriers, since no device need run a warp's threads together.
/// `__syncwarp` becomes a barrier of the whole block.
Tokens with_warp_functions(const Tokens& source);

}  // namespace frit::cuda
