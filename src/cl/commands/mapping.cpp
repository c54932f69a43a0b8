#include "cl/commands/command.hpp"
#include "cl/driver/sizes.hpp"
#include "cl/objects/deferred_release.hpp"
#include "frit/cl/commands.hpp"

namespace frit::cl {

struct detail::MappingCore {
    ~MappingCore() {
        try {
            if (ready) unmap(*queue, {});
        } catch (...) {  // NOLINT(bugprone-empty-catch): a lost device, or a forked child
        }
    }

    Event unmap(QueueCore& on, WaitList after) {
        after.push_back(ready);
        Event done;
        if (memory) {
            on.context->require(*memory->context, "clEnqueueUnmapMemObject", "memory map");
            const EngineLock lock;
            touch(*memory, &on, false);
            Command command(on, "clEnqueueUnmapMemObject", after);
            done = command.enqueue(command.driver().clEnqueueUnmapMemObject, memory->handle.get(),
                                   start);
        } else if (size == 0) {
            done = Queue(on.shared_from_this()).marker(after);
        } else {
            on.context->require(*queue->context, "clEnqueueSVMUnmap", "memory map");
            Command command(on, "clEnqueueSVMUnmap", after);
            done = command.enqueue(command.driver().clEnqueueSVMUnmap, start);
            keep_until(done, shared);
        }
        ready = {};
        return done;
    }

    std::shared_ptr<QueueCore> queue;
    std::shared_ptr<MemoryCore> memory;
    Owner shared;  ///< owns SVM, in place of `memory`
    void* start = nullptr;
    std::size_t size = 0;
    Sizes pitches;
    Event ready;  ///< empty unless it is mapped
};

namespace {

using detail::MappingCore;

std::shared_ptr<MappingCore> new_core(const Queue& queue) {
    auto core = std::make_shared<MappingCore>();
    core->queue = queue.share_core();
    return core;
}

// Map calls return the pointer and take the status last; this gives them the usual form.
template <class Entry>
auto mapping_into(void*& start, Entry entry) {
    return [&start, entry](auto... arguments) {
        cl_int status = CL_SUCCESS;
        start = entry(arguments..., &status);
        return status;
    };
}

std::shared_ptr<MappingCore> map_buffer(const Queue& queue, const Memory& buffer,
                                        cl_map_flags flags, std::size_t offset, std::size_t size,
                                        const WaitList& after) {
    const char* routine = "clEnqueueMapBuffer";
    const EngineLock lock;
    check_span(routine, "buffer", offset, size,
               buffer_on(queue.core(), buffer, routine, flags != CL_MAP_READ).size);
    Command command(queue.core(), routine, after, {"map", false, size});
    auto core = new_core(queue);
    core->memory = buffer.share_core();
    core->size = size;
    core->ready = command.enqueue(mapping_into(core->start, command.driver().clEnqueueMapBuffer),
                                  buffer.get(), CL_FALSE, flags, offset, size);
    return core;
}

std::shared_ptr<MappingCore> map_image(const Queue& queue, const Image& image, cl_map_flags flags,
                                       const Sizes& origin, const Sizes& region,
                                       const WaitList& after) {
    const char* routine = "clEnqueueMapImage";
    Command command(queue.core(), routine, after, {"map"});
    check_pixels(routine, origin, region, image_on(queue.core(), image, routine).shape);
    auto core = new_core(queue);
    core->memory = image.share_core();
    const auto extents = region.padded(1);
    std::size_t row = 0;
    std::size_t slice = 0;
    core->ready =
        command.enqueue(mapping_into(core->start, command.driver().clEnqueueMapImage), image.get(),
                        CL_FALSE, flags, origin.padded(0).data(), extents.data(), &row, &slice);
    core->pitches = {row, slice};
    core->size =
        reach({}, {extents[0] * core->memory->pixel_size, extents[1], extents[2]}, core->pitches);
    return core;
}

std::shared_ptr<MappingCore> map_shared(const Queue& queue, const Svm& memory, cl_map_flags flags,
                                        const WaitList& after) {
    const EngineLock lock;
    auto core = new_core(queue);
    core->shared = memory.core().range.owner;
    core->start = memory.get();
    core->size = memory.size();
    const detail::ContextCore& context = *queue.core().context;
    core->ready =
        core->size == 0
            ? queue.marker(after)
            : Command(queue.core(), "clEnqueueSVMMap", after)
                  .enqueue(FRIT_CL_SINCE(200, context.version, context.raw(), clEnqueueSVMMap),
                           CL_FALSE, flags, core->start, core->size);
    return core;
}

}  // namespace

void* detail::raw_of(const MappingCore& core) { return core.start; }

Mapping::Mapping(const Queue& queue, const Memory& buffer, cl_map_flags flags, std::size_t offset,
                 std::size_t size, const WaitList& after)
    : Object(map_buffer(queue, buffer, flags, offset, size, after)) {}

Mapping::Mapping(const Queue& queue, const Image& image, cl_map_flags flags, const Sizes& origin,
                 const Sizes& region, const WaitList& after)
    : Object(map_image(queue, image, flags, origin, region, after)) {}

Mapping::Mapping(const Queue& queue, const Svm& memory, cl_map_flags flags, const WaitList& after)
    : Object(map_shared(queue, memory, flags, after)) {}

const Event& Mapping::ready() const { return core().ready; }

std::size_t Mapping::size() const { return core().size; }

const Sizes& Mapping::pitches() const { return core().pitches; }

Event Mapping::unmap(const Queue& queue, const WaitList& after) const {
    const EngineLock lock;
    Event done = core().unmap(queue ? queue.core() : *core().queue, after);
    release();
    return done;
}

}  // namespace frit::cl
