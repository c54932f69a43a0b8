#include "cl/commands/download.hpp"

#include <cstring>

#include "cl/objects/cores.hpp"
#include "support/lock.hpp"

namespace frit::cl {
namespace {

constexpr std::size_t page_size = std::size_t{64} << 10;

bool is_plain(const Place& place) { return place.origin.size() < 2 && place.pitches.empty(); }

// The queue's page of pinned memory, or null while another read uses it. It is mapped on a queue of
// its own, where no other work can delay that.
std::shared_ptr<const Mapping> free_page(detail::QueueCore& queue) {
    const EngineLock lock;
    if (!queue.page) {
        const Context context(queue.context);
        const Buffer buffer = detail::uncounted_buffer(context, CL_MEM_ALLOC_HOST_PTR, page_size);
        queue.page = std::make_shared<Mapping>(Queue(context, queue.device), buffer,
                                               CL_MAP_READ | CL_MAP_WRITE, 0, page_size);
    }
    return queue.page.use_count() == 1 ? queue.page : nullptr;
}

}  // namespace

Event copy_and_wait(const Queue& queue, const Place& target, const Place& source,
                    const Sizes& region, const WaitList& after) {
    const auto* host = std::get_if<HostMemory>(&target.storage);
    const auto* memory = std::get_if<Memory>(&source.storage);
    const bool suits = !queue.core().is_cpu && host && !host->read_only && host->size > 0 &&
                       host->size <= page_size && target.origin.empty() && is_plain(target) &&
                       memory && memory->type() == CL_MEM_OBJECT_BUFFER && is_plain(source) &&
                       region.empty();
    const auto page = suits ? free_page(queue.core()) : nullptr;
    if (!page) {
        Event done = copy(queue, target, source, region, after);
        done.wait();
        return done;
    }
    if (!page->ready().complete()) page->ready().wait();
    Event done = copy(queue, HostMemory(page->get(), host->size, page), source, {}, after);
    done.wait();
    std::memcpy(host->data, page->get(), host->size);
    return done;
}

}  // namespace frit::cl
