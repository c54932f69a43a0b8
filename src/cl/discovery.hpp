#pragma once

#include <vector>

#include "cl/platform.hpp"

namespace frit::cl {

/// The platforms that the system's loader lists, in its order, then NVIDIA's if it is installed
/// but unlisted. Without a loader, those of the vendor files. The first call loads the drivers.
const std::vector<Platform>& platforms();

}  // namespace frit::cl
