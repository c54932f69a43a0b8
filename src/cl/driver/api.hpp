#pragma once

#include "frit/cl/error.hpp"
#include "os/opencl.hpp"

namespace frit::cl {

/// The functions of the library through which all calls go, or null if they go straight to the
/// drivers. It is the library that `FRIT_OPENCL_LIBRARY` names, or else the system's, if that hides
/// its drivers. Throws if the one that is named does not work.
const cl_icd_dispatch* sole_library();

/// The entry points of the driver that owns `handle`. Every handle of an installable driver starts
/// with this table (cl_khr_icd), so Frit links to no loader, and can use drivers that none lists.
template <class Raw>
const cl_icd_dispatch& driver_of(Raw handle) {
    const cl_icd_dispatch* const sole = sole_library();
    return sole ? *sole : **reinterpret_cast<const cl_icd_dispatch* const*>(handle);
}

/// Marks this process as the owner of the drivers. Their threads do not survive a fork.
void claim_drivers();

bool in_forked_child();

void throw_if_forked();

/// Like `driver_of`, but throws in a forked child, where the call would hang.
template <class Raw>
const cl_icd_dispatch& api(Raw handle) {
    throw_if_forked();
    return driver_of(handle);
}

[[noreturn]] void throw_too_old(const char* routine, int needed);

/// Returns an entry point that came with OpenCL version `needed`, or throws. The table of an older
/// driver, whose platform has version `have`, may end before that entry.
template <class Raw, class Entry>
Entry newer(Raw handle, Entry cl_icd_dispatch::* entry, const char* routine, int needed, int have) {
    if (have < needed || !(api(handle).*entry)) throw_too_old(routine, needed);
    return driver_of(handle).*entry;
}

#define FRIT_CL_SINCE(needed, have, handle, entry) \
    newer(handle, &cl_icd_dispatch::entry, #entry, needed, have)

}  // namespace frit::cl
