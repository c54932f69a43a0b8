#pragma once

#include <span>
#include <string>

#include "cl/building/program_core.hpp"
#include "cl/building/source_text.hpp"

namespace frit::cl {

/// Completes the signatures of a program that was just built from source, with what drivers do not
/// report: the types behind typedefs, and the pointers whose `const` is cast away. `options` are
/// those that the driver got. A typedef that may depend on the preprocessor takes a second build.
void fill_signature_gaps(detail::ProgramCore& program, const Headers& headers,
                         std::span<const Device> devices, const std::string& options);

}  // namespace frit::cl
