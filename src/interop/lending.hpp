#pragma once

#include <functional>

#include "array/core/ndarray.hpp"
#include "frit/cl/argument.hpp"

namespace frit::array {

/// `array` as an argument of a user's kernel, or as one end of a copy. Its value is taken when the
/// command is enqueued, after a call of `prepare`, which may release the engine lock.
cl::detail::Loanable loanable(NDArray array, std::function<void()> prepare = {});

}  // namespace frit::array
