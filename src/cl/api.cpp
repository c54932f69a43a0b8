#include "cl/api.hpp"

#include <pthread.h>

#include "frit/error.hpp"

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
    throw DeviceError(
        "OpenCL cannot be used after a fork; start worker processes with spawn, as in "
        "multiprocessing.get_context(\"spawn\")");
}

}  // namespace frit::cl
