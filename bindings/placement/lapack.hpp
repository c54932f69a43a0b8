#pragma once

#include <optional>

#include "linalg/linalg.hpp"

namespace frit::python {

/// NumPy's `eigh`, or nothing if its LAPACK is not one whose signs the device can reproduce.
std::optional<array::LapackEigh> numpys_eigh();

}  // namespace frit::python
