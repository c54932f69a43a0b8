#pragma once

#include <span>
#include <string>

#include "cl/building/program_core.hpp"
#include "cl/building/source_text.hpp"

namespace frit::cl {

/// Adds to the signatures of a program that was just built from source what drivers do not tell:
/// the types behind typedefs, and the pointers whose `const` is cast away. `options` are the
/// driver's. Where the preprocessor may decide a typedef, that takes a second build.
void fill_signature_gaps(detail::ProgramCore& program, const Headers& headers,
                         std::span<const Device> devices, const std::string& options);

}  // namespace frit::cl
