#pragma once

#include "cl/driver/api.hpp"
#include "os/libraries.hpp"

namespace frit::cl {

/// The functions that `library` exports, as a driver's table. One of OpenCL 2.0 or later is null if
/// it is missing. If an older one is, this throws an error that has the library's `name`.
cl_icd_dispatch exports_of(const os::Library& library, const std::string& name);

}  // namespace frit::cl
