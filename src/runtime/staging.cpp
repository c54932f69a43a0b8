#include "runtime/staging.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <thread>
#include <utility>
#include <vector>

#include "cl/driver/error.hpp"
#include "cl/objects/cores.hpp"
#include "cl/objects/deferred_release.hpp"
#include "support/lock.hpp"

namespace frit::runtime {
namespace {

constexpr std::size_t page_size = std::size_t{16} << 20;
constexpr std::size_t most_pages = 4;  // exceeded only if more threads hold one each
constexpr std::size_t pages_read_ahead = 2;
constexpr std::size_t alignment = 128;
constexpr std::size_t large_copy = std::size_t{1} << 20;
constexpr std::size_t most_copying_threads = 8;

// One core copies several times more slowly than the bus does.
void copy_on_host(std::byte* target, const std::byte* source, std::size_t size) {
    static const std::size_t cores = std::thread::hardware_concurrency();
    const std::size_t threads = std::min({size / large_copy, cores / 2, most_copying_threads});
    if (threads < 2) {
        std::memcpy(target, source, size);
        return;
    }
    blocking([&] {
        const std::size_t share = size / threads / alignment * alignment;
        std::vector<std::jthread> helpers;
        for (std::size_t at = 0; helpers.size() + 1 < threads; at += share) {
            helpers.emplace_back([=] { std::memcpy(target + at, source + at, share); });
        }
        const std::size_t taken = helpers.size() * share;
        std::memcpy(target + taken, source + taken, size - taken);
    });
}

// The commands use the caller's memory, so Ctrl-C can only come between them.
void copy_directly(const cl::Queue& queue, std::size_t size,
                   const std::function<cl::Event(std::size_t, std::size_t)>& start) {
    for (std::size_t done = 0; done < size; done += page_size) {
        queue.finish();
        const cl::Event copy = start(done, std::min(page_size, size - done));
        blocking([&] {
            cl_event raw = copy.get();
            const cl_int status = cl::api(raw).clWaitForEvents(1, &raw);
            while (!cl::has_ended(raw)) std::this_thread::yield();
            copy.complete();
            cl::check(status, "clWaitForEvents");
            throw_if_interrupted();
        });
    }
}

}  // namespace

/// Room in one page, which no other thread touches while the lock is released.
class Staging::Lease {
public:
    Lease(Staging& owner, std::size_t size) : owner_(owner), size_(size) {
        std::list<Page>& pages = owner.pages_;
        if (!pages.empty() && pages.back().last_use.complete()) pages.back().used = 0;
        const bool fits = !pages.empty() && pages.back().used + size <= page_size;
        if (!fits && (pages.empty() || owner.page_count_ < most_pages)) {
            owner.add_page();
        } else if (!fits) {
            pages.splice(pages.end(), pages, pages.begin());
        }
        held_.splice(held_.end(), pages, std::prev(pages.end()));
    }
    ~Lease() { owner_.pages_.splice(owner_.pages_.end(), held_); }
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;

    /// Waits until the device no longer uses the room, and returns its address.
    std::byte* claim() {
        Page& page = held_.front();
        if (page.used + size_ > page_size) {
            wait();
            page.used = 0;
        }
        room_ = static_cast<std::byte*>(page.mapping.get()) + page.used;
        page.used += (size_ + alignment - 1) / alignment * alignment;
        return room_;
    }

    void used_by(cl::Event command) { held_.front().last_use = std::move(command); }
    void wait() const { held_.front().last_use.wait(); }
    const std::byte* room() const { return room_; }
    std::size_t size() const { return size_; }

private:
    Staging& owner_;
    std::list<Page> held_;
    std::size_t size_;
    std::byte* room_ = nullptr;
};

Staging::Staging(const cl::Queue& queue)
    : queue_(queue), shares_host_memory_(queue.device().is(CL_DEVICE_TYPE_CPU)) {}

void Staging::add_page() {
    const cl::Buffer buffer = cl::detail::uncounted_buffer(
        queue_.context(), CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, page_size);
    const cl::Mapping mapping(queue_, buffer, CL_MAP_READ | CL_MAP_WRITE, 0, page_size);
    // The new page counts as full, so that its first user waits for the map.
    pages_.push_back({mapping, page_size, mapping.ready()});
    ++page_count_;
}

void Staging::upload(const cl::Buffer& target, const void* source, std::size_t size) {
    if (shares_host_memory_ && size > large_copy) {
        return copy_directly(queue_, size, [&](std::size_t first, std::size_t count) {
            const cl::HostMemory piece(static_cast<const std::byte*>(source) + first, count);
            return cl::copy(queue_, {target, {first}}, piece);
        });
    }
    for (std::size_t done = 0; done < size; done += page_size) {
        Lease lease(*this, std::min(page_size, size - done));
        copy_on_host(lease.claim(), static_cast<const std::byte*>(source) + done, lease.size());
        lease.used_by(
            cl::copy(queue_, {target, {done}}, cl::HostMemory(lease.room(), lease.size())));
        queue_.flush();
        if (done > 0) blocking(throw_if_interrupted);
    }
}

void Staging::download(const cl::Buffer& source, std::size_t offset, void* target,
                       std::size_t size) {
    if (shares_host_memory_ && size > large_copy) {
        return copy_directly(queue_, size, [&](std::size_t first, std::size_t count) {
            const cl::HostMemory piece(static_cast<std::byte*>(target) + first, count);
            return cl::copy(queue_, piece, {source, {offset + first}});
        });
    }
    std::deque<Lease> reading;
    for (std::size_t asked = 0, done = 0; done < size; reading.pop_front()) {
        for (; asked < size && reading.size() < pages_read_ahead; asked += page_size) {
            Lease& lease = reading.emplace_back(*this, std::min(page_size, size - asked));
            lease.used_by(cl::copy(queue_, cl::HostMemory(lease.claim(), lease.size()),
                                   {source, {offset + asked}}));
        }
        const Lease& next = reading.front();
        next.wait();
        copy_on_host(static_cast<std::byte*>(target) + done, next.room(), next.size());
        done += next.size();
        if (done < size) blocking(throw_if_interrupted);
    }
}

}  // namespace frit::runtime
