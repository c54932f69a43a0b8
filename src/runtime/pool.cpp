#include "runtime/pool.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "cl/cores.hpp"
#include "support/counters.hpp"
#include "support/settings.hpp"
#include "support/text.hpp"

namespace frit::runtime {
namespace {

constexpr std::size_t most_idle_buffers = 4096;

// 32 sizes to each doubling: near sizes share buffers, and at most 3% is wasted.
std::uint64_t size_class(std::uint64_t bytes) {
    const std::uint64_t step = std::max<std::uint64_t>(std::bit_floor(bytes) / 32, 128);
    return (bytes + step - 1) / step * step;
}

}  // namespace

Block::Block(Pool& pool, cl::Buffer buffer) : pool_(&pool), buffer_(std::move(buffer)) {}

Block& Block::operator=(Block&& other) noexcept {
    Block taken(std::move(other));
    std::swap(pool_, taken.pool_);
    std::swap(buffer_, taken.buffer_);
    return *this;
}

Block::~Block() {
    if (buffer_ && pool_) pool_->take_back(std::move(buffer_));
}

Block Block::borrowing(cl::Buffer buffer) {
    Block block;
    block.buffer_ = std::move(buffer);
    return block;
}

void Block::abandon() {
    if (buffer_ && pool_) pool_->forget(buffer_.size());
    buffer_ = {};
}

Pool::Pool(const cl::Queue& queue)
    : queue_(queue),
      device_memory_(queue.device().info(CL_DEVICE_GLOBAL_MEM_SIZE).as<cl_ulong>()),
      largest_buffer_(queue.device().info(CL_DEVICE_MAX_MEM_ALLOC_SIZE).as<cl_ulong>()),
      limit_(device_memory_) {
    if (const auto limit = setting("FRIT_MEMORY_LIMIT")) {
        set_limit(parse_bytes("FRIT_MEMORY_LIMIT", *limit));
    }
}

void Pool::set_limit(std::uint64_t bytes) {
    limit_ = std::min(bytes, device_memory_);
    shrink_idle(0);
}

Block Pool::allocate(std::uint64_t bytes) {
    // Some drivers hand out a larger buffer without a word, and lose the context when it is used.
    if (bytes > largest_buffer_) {
        refuse(bytes, text("its largest buffer is {}", bytes_text(largest_buffer_)));
    }
    const std::uint64_t room = limit_ - std::min(limit_, lent_bytes_);
    if (bytes > room) {
        refuse(bytes, text("{} of {} in use{}", bytes_text(lent_bytes_), bytes_text(limit_),
                           limit_ < device_memory_ ? " (FRIT_MEMORY_LIMIT)" : ""));
    }
    const std::uint64_t size = std::min({size_class(bytes), largest_buffer_, room});
    // Of equal buffers take the last returned, which is the likeliest to be in a cache.
    const auto [first, end] = idle_by_size_.equal_range(size);
    if (first != end) return lend(take_idle(std::prev(end)));
    shrink_idle(room - size);
    return lend(create(size));
}

cl::Buffer Pool::create(std::uint64_t bytes) {
    ++counters().driver_allocations;
    for (bool retried = false;; retried = true) {
        try {
            return cl::detail::uncounted_buffer(queue_.context(), CL_MEM_READ_WRITE, bytes);
        } catch (const cl::Error& error) {
            if (!error.out_of_memory()) throw;
            if (retried) {
                refuse(bytes, text("the driver refused, with {} in use", bytes_text(lent_bytes_)));
            }
        }
        shrink_idle(0);
        queue_.core().drain();
    }
}

Block Pool::lend(cl::Buffer buffer) {
    lent_bytes_ += buffer.size();
    Counters& all = counters();
    all.bytes_in_use += buffer.size();
    all.peak_bytes = std::max(all.peak_bytes, all.bytes_in_use);
    return {*this, std::move(buffer)};
}

void Pool::forget(std::uint64_t bytes) {
    lent_bytes_ -= bytes;
    counters().bytes_in_use -= bytes;
}

void Pool::take_back(cl::Buffer buffer) {
    const std::uint64_t size = buffer.size();
    forget(size);
    idle_bytes_ += size;
    idle_by_size_.emplace(size, idle_.insert(idle_.end(), std::move(buffer)));
    shrink_idle(std::max(limit_ / 4, size));
}

cl::Buffer Pool::take_idle(std::multimap<std::uint64_t, Idle::iterator>::iterator entry) {
    cl::Buffer buffer = std::move(*entry->second);
    idle_bytes_ -= entry->first;
    idle_.erase(entry->second);
    idle_by_size_.erase(entry);
    return buffer;
}

void Pool::shrink_idle(std::uint64_t most_bytes) {
    // Equal sizes keep their order in the map, so the first of a size is its oldest.
    while (idle_bytes_ > most_bytes || idle_.size() > most_idle_buffers) {
        take_idle(idle_by_size_.lower_bound(idle_.front().size()));
    }
}

void Pool::refuse(std::uint64_t bytes, const std::string& why) const {
    throw MemoryError(
        text("cannot allocate {} on {}: {}", bytes_text(bytes), queue_.device().name(), why));
}

}  // namespace frit::runtime
