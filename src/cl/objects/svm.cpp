#include "cl/objects/cores.hpp"
#include "cl/objects/deferred_release.hpp"
#include "support/lock.hpp"
#include "support/text.hpp"

namespace frit::cl {
namespace {

using detail::SvmCore;

class Allocation {
public:
    Allocation(std::shared_ptr<detail::ContextCore> context, void* start, Usage usage)
        : context_(std::move(context)), start_(start), usage_(std::move(usage)) {}
    ~Allocation() {
        if (!in_forked_child()) driver_of(context_->raw()).clSVMFree(context_->raw(), start_);
    }
    Allocation(const Allocation&) = delete;
    Allocation& operator=(const Allocation&) = delete;

private:
    std::shared_ptr<detail::ContextCore> context_;
    void* start_;
    Usage usage_;
};

HostMemory allocate(const Context& context, std::size_t size, cl_bitfield flags,
                    cl_uint alignment) {
    if (size == 0) return {};
    context.core().check_size("clSVMAlloc", size);
    sweep();
    Usage usage(context.devices()[0], size, "clSVMAlloc");
    const auto make = FRIT_CL_SINCE(200, context.core().version, context.get(), clSVMAlloc);
    void* start = nullptr;
    with_relief(context.devices()[0], [&] {
        start = make(context.get(), flags, size, alignment);
        return start ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
    });
    if (start) {
        return {start, size,
                std::make_shared<Allocation>(context.share_core(), start, std::move(usage))};
    }
    throw Error(CL_OUT_OF_RESOURCES, "clSVMAlloc",
                text("no {} with flags {:#x} and alignment {} on {}", bytes_text(size), flags,
                     alignment, context.devices()[0].name()));
}

std::shared_ptr<SvmCore> svm_core(HostMemory range) {
    auto core = std::make_shared<SvmCore>();
    core->range = std::move(range);
    return core;
}

}  // namespace

void* detail::raw_of(const SvmCore& core) { return core.range.data; }

const Buffer& detail::buffer_over(const Svm& memory, const Context& context) {
    const EngineLock lock;
    SvmCore& core = memory.core();
    if (!core.buffer) {
        const cl_mem_flags access = core.range.read_only ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
        HostMemory bytes = core.range;
        bytes.owner = {};
        core.buffer = uncounted_buffer(context, access | CL_MEM_USE_HOST_PTR, 0, bytes);
    }
    return core.buffer;
}

SvmCore::~SvmCore() {
    if (!queue) return;
    try {
        const Event end = Queue(queue).marker();
        if (!has_ended(end.get())) keep_until(end, std::move(range.owner));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a lost device, or a forked child
    }
}

Svm::Svm(const Context& context, std::size_t size, cl_bitfield flags, cl_uint alignment)
    : Svm(allocate(context, size, flags, alignment)) {}

Svm::Svm(HostMemory shared) : Object(svm_core(std::move(shared))) {}

std::size_t Svm::size() const { return core().range.size; }

void Svm::free_after(const Queue& queue) const {
    const EngineLock lock;
    auto next = queue ? queue.share_core() : nullptr;
    // Commands in the former queue may still use the memory.
    if (core().queue && core().queue != next) {
        keep_until(Queue(core().queue).marker(), core().range.owner);
    }
    core().queue = std::move(next);
}

Event Svm::release_after(const Queue& queue, const WaitList& after) const {
    const EngineLock lock;
    if (!queue && !core().queue) {
        throw Error(CL_INVALID_VALUE, "clEnqueueSVMFree",
                    "give a queue, or bind the memory to one");
    }
    Event end = (queue ? queue : Queue(core().queue)).marker(after);
    keep_until(end, core().range.owner);
    release();
    return end;
}

}  // namespace frit::cl
