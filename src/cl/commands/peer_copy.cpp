#include "cl/commands/peer_copy.hpp"

#include "cl/commands/command.hpp"
#include "cl/driver/sizes.hpp"
#include "support/text.hpp"

namespace frit::cl {

Event copy_between_peers(const Platform& platform, const Queue& queue, const Memory& target,
                         const Memory& source, std::size_t size, const WaitList& after) {
    const char* routine = "clEnqueueCopyBufferP2PAMD";
    // It has the parameters of the ordinary copy.
    const auto entry = reinterpret_cast<decltype(&clEnqueueCopyBuffer)>(
        api(platform.get()).clGetExtensionFunctionAddressForPlatform(platform.get(), routine));
    if (!entry) throw Error(CL_INVALID_VALUE, routine, text("{} lacks it", platform.name()));
    const EngineLock lock;
    check_span(routine, "source", 0, size, buffer_on(queue.core(), source, routine, false).size);
    check_span(routine, "target", 0, size, target.size());
    touch(target.core(), nullptr, true);
    Command command(queue.core(), routine, after, {"copy", false, size});
    return command.enqueue(entry, source.get(), target.get(), 0, 0, size);
}

}  // namespace frit::cl
