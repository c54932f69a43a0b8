#pragma once

#include "opencl/host.hpp"

namespace frit::python {

/// For the constructor of a memory object: sets `hostbuf` if the object goes on using it.
void remember_hostbuf(nb::handle self, cl_mem_flags flags, nb::handle hostbuf);

}  // namespace frit::python
