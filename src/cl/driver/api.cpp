#include "cl/driver/api.hpp"

#include <pthread.h>

#include "support/text.hpp"

namespace frit::cl {
namespace {

bool forked = false;

}  // namespace

void claim_drivers() {
    pthread_atfork(nullptr, nullptr, [] { forked = true; });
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
