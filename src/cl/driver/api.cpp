#include "cl/driver/api.hpp"

#include "cl/driver/exports.hpp"
#include "frit/error.hpp"
#include "os/process.hpp"
#include "support/settings.hpp"
#include "support/text.hpp"

namespace frit::cl {
namespace {

bool forked = false;

std::optional<cl_icd_dispatch> load_sole_library() {
    const std::optional<std::string> named = setting("FRIT_OPENCL_LIBRARY");
    if (!named && os::opencl_library.exposes_drivers) return std::nullopt;
    const std::string name = named.value_or(os::opencl_library.name);
    if (const auto library = os::Library::load(name)) return exports_of(*library, name);
    if (named) throw DeviceError(text("FRIT_OPENCL_LIBRARY={} cannot be loaded", name));
    return std::nullopt;
}

}  // namespace

const cl_icd_dispatch* sole_library() {
    static const std::optional<cl_icd_dispatch> table = load_sole_library();
    return table ? &*table : nullptr;
}

void claim_drivers() {
    os::at_fork({.in_child = [] { forked = true; }});
}

bool in_forked_child() { return forked; }

void throw_if_forked() {
    if (!forked) return;
    throw Error(CL_INVALID_OPERATION, "the call",
                "OpenCL cannot be used after a fork; start worker processes with spawn, as in "
                "multiprocessing.get_context(\"spawn\")");
}

void throw_too_old(const char* routine, int needed) {
    throw Error(CL_INVALID_OPERATION, routine,
                text("the driver lacks this call of OpenCL {}.{}", needed / 100, needed / 10 % 10));
}

}  // namespace frit::cl
