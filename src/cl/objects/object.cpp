#include "frit/cl/object.hpp"

#include "cl/driver/api.hpp"
#include "support/lock.hpp"
#include "support/text.hpp"

namespace frit::cl::detail {

#define FRIT_COUNTED(Raw, Name)                                      \
    template <>                                                      \
    void Handle<Raw>::count(bool up) const noexcept {                \
        if (in_forked_child()) return;                               \
        const cl_icd_dispatch& driver = driver_of(raw_);             \
        (up ? driver.clRetain##Name : driver.clRelease##Name)(raw_); \
    }
FRIT_COUNTED(cl_device_id, Device)
FRIT_COUNTED(cl_context, Context)
FRIT_COUNTED(cl_command_queue, CommandQueue)
FRIT_COUNTED(cl_event, Event)
FRIT_COUNTED(cl_mem, MemObject)
FRIT_COUNTED(cl_sampler, Sampler)
FRIT_COUNTED(cl_program, Program)
FRIT_COUNTED(cl_kernel, Kernel)
#undef FRIT_COUNTED

// This takes the lock, so that no object goes away between a command's checks and its enqueue.
void Slot::exchange(std::shared_ptr<void> next_core, void* next_raw) {
    const EngineLock lock;
    core.swap(next_core);
    raw = next_raw;
}

void throw_released(const Kind& kind) {
    throw Error(kind.invalid, "the call", text("the {} was released", kind.name));
}

}  // namespace frit::cl::detail
