#pragma once

#include "opencl/host.hpp"

namespace frit::python {

struct SvmAllocation : cl::Svm {};

}  // namespace frit::python
