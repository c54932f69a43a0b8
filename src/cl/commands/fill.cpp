#include <bit>

#include "cl/commands/command.hpp"
#include "cl/driver/sizes.hpp"
#include "cl/objects/deferred_release.hpp"
#include "frit/cl/commands.hpp"
#include "support/text.hpp"

namespace frit::cl {
namespace {

void check_pattern(const char* routine, std::size_t pattern, std::size_t offset, std::size_t size) {
    if (!std::has_single_bit(pattern) || pattern > 128) {
        throw Error(CL_INVALID_VALUE, routine,
                    text("the pattern has {} bytes, which is no power of two up to 128", pattern));
    }
    if (offset % pattern == 0 && size % pattern == 0) return;
    throw Error(CL_INVALID_VALUE, routine,
                text("the offset {} and the size {} must be multiples of the pattern's {} bytes",
                     offset, size, pattern));
}

}  // namespace

Event fill(const Queue& queue, const Memory& buffer, const HostMemory& pattern, std::size_t offset,
           std::size_t size, const WaitList& after) {
    const char* routine = "clEnqueueFillBuffer";
    const EngineLock lock;
    check_span(routine, "buffer", offset, size,
               buffer_on(queue.core(), buffer, routine, true).size);
    check_pattern(routine, pattern.size, offset, size);
    if (size == 0) return queue.marker(after);
    Command command(queue.core(), routine, after, {"fill", false, size});
    return command.enqueue(command.driver().clEnqueueFillBuffer, buffer.get(), pattern.data,
                           pattern.size, offset, size);
}

Event fill(const Queue& queue, const Svm& target, const HostMemory& pattern, std::size_t offset,
           std::size_t size, const WaitList& after) {
    const char* routine = "clEnqueueSVMMemFill";
    const EngineLock lock;
    const HostMemory& range = target.core().range;
    if (range.read_only) throw Error(CL_INVALID_VALUE, routine, "the target is read-only");
    check_span(routine, "SVM range", offset, size, range.size);
    check_pattern(routine, pattern.size, offset, size);
    if (size == 0) return queue.marker(after);
    const detail::ContextCore& context = *queue.core().context;
    Event done =
        Command(queue.core(), routine, after, {"fill", false, size})
            .enqueue(FRIT_CL_SINCE(200, context.version, context.raw(), clEnqueueSVMMemFill),
                     static_cast<char*>(range.data) + offset, pattern.data, pattern.size, size);
    keep_until(done, range.owner);
    return done;
}

Event fill_image(const Queue& queue, const Image& image, const HostMemory& color,
                 const Sizes& origin, const Sizes& region, const WaitList& after) {
    const char* routine = "clEnqueueFillImage";
    const EngineLock lock;
    check_pixels(routine, origin, region, image_on(queue.core(), image, routine).shape);
    // OpenCL reads four values, even for an image with fewer channels.
    std::array<char, 16> values{};
    if (color.size == 0 || color.size > values.size() || color.size % 4 != 0) {
        throw Error(CL_INVALID_VALUE, routine,
                    text("the color has {} bytes; pass four numbers of 32 bits", color.size));
    }
    std::copy_n(static_cast<const char*>(color.data), color.size, values.data());
    if (has_zero(region)) return queue.marker(after);
    Command command(queue.core(), routine, after, {"fill"});
    return command.enqueue(command.driver().clEnqueueFillImage, image.get(), values.data(),
                           origin.padded(0).data(), region.padded(1).data());
}

}  // namespace frit::cl
