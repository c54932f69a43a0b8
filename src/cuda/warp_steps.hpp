#pragma once

#include "cuda/barriers.hpp"

namespace frit::cuda {

/// Older CUDA C lets the threads of a warp pass values through `volatile` shared memory with no
/// barrier, since they ran in step. Here they do not. So this refuses a read of such memory that
/// follows a write at another subscript, with no barrier between them.
void refuse_warp_steps(const Tokens& tokens, const Statement& body, const Meanings& meanings,
                       const Barriers& barriers);

}  // namespace frit::cuda
