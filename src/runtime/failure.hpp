#pragma once

#include <string_view>

#include "runtime/runtime.hpp"

namespace frit::runtime {

/// Call this while handling an exception. A failure of the device or its memory is rethrown with
/// the name of the user's `operation`, and any other exception is rethrown as it is.
[[noreturn]] void rethrow_in(std::string_view operation, Runtime& runtime);

}  // namespace frit::runtime
