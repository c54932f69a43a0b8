#pragma once

#include <string_view>

#include "runtime/runtime.hpp"

namespace frit::runtime {

/// Call it while handling an exception. A failure of the device or its memory goes on with the
/// name of the user's `operation`, and anything else as it is.
[[noreturn]] void rethrow_in(std::string_view operation, Runtime& runtime);

}  // namespace frit::runtime
