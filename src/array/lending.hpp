#pragma once

#include "array/ndarray.hpp"
#include "frit/cl/argument.hpp"

namespace frit::array {

/// `array` as an argument of a user's kernel, or as one end of a copy. Its value is taken when the
/// command is enqueued.
cl::detail::Loanable loanable(NDArray array);

}  // namespace frit::array
