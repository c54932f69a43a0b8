#include "cl/commands/command.hpp"
#include "cl/objects/deferred_release.hpp"
#include "frit/cl/commands.hpp"

namespace frit::cl {

Event migrate(const Queue& queue, std::span<const Memory> objects, cl_mem_migration_flags flags,
              const WaitList& after) {
    if (objects.empty()) return queue.marker(after);
    const char* routine = "clEnqueueMigrateMemObjects";
    const EngineLock lock;
    std::vector<cl_mem> raws;
    for (const Memory& object : objects) {
        queue.core().context->require(*object.core().context, routine, "memory object");
        touch(object.core(), &queue.core(), true);
        raws.push_back(object.get());
    }
    Command command(queue.core(), routine, after);
    return command.enqueue(command.driver().clEnqueueMigrateMemObjects, raws.size(), raws.data(),
                           flags);
}

Event migrate(const Queue& queue, std::span<const Svm> ranges, cl_mem_migration_flags flags,
              const WaitList& after) {
    const EngineLock lock;
    std::vector<const void*> starts;
    std::vector<std::size_t> sizes;
    for (const Svm& range : ranges) {
        if (range.size() == 0) continue;
        starts.push_back(range.get());
        sizes.push_back(range.size());
    }
    if (starts.empty()) return queue.marker(after);
    const detail::ContextCore& context = *queue.core().context;
    Event done =
        Command(queue.core(), "clEnqueueSVMMigrateMem", after)
            .enqueue(FRIT_CL_SINCE(210, context.version, context.raw(), clEnqueueSVMMigrateMem),
                     starts.size(), starts.data(), sizes.data(), flags);
    for (const Svm& range : ranges) keep_until(done, range.core().range.owner);
    return done;
}

}  // namespace frit::cl
