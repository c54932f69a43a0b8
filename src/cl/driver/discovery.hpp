#pragma once

#include <string>

namespace frit::cl {

/// Names the library of a driver that no loader lists. `platforms` loads it, if it exists and no
/// other driver has a CPU device. Call this before the first call of `platforms`.
void set_spare_cpu_driver(std::string library);

}  // namespace frit::cl
