#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>

namespace frit::cl {

/// The entry points of the driver that owns `handle`. Every handle of an installable driver starts
/// with this table (cl_khr_icd), so Frit links to no loader, and can use drivers that none lists.
template <class Raw>
const cl_icd_dispatch& driver_of(Raw handle) {
    return **reinterpret_cast<const cl_icd_dispatch* const*>(handle);
}

/// Marks this process as the owner of the drivers. Their threads do not survive a fork.
void claim_drivers();

bool in_forked_child();

void throw_if_forked();

/// `driver_of`, with an error where a forked child would hang.
template <class Raw>
const cl_icd_dispatch& api(Raw handle) {
    throw_if_forked();
    return driver_of(handle);
}

}  // namespace frit::cl
