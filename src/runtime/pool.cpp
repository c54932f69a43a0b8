#include "runtime/pool.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "cl/commands/command.hpp"
#include "cl/objects/user_events.hpp"
#include "support/counters.hpp"
#include "support/text.hpp"

namespace frit::runtime {
namespace {

constexpr std::size_t most_idle_buffers = 4096;
constexpr std::uint64_t idle_bytes_always_allowed = 128 << 20;
constexpr auto as_pool = cl::Budget::Holder::pool;

// There are 32 sizes in each doubling, so similar sizes share buffers and at most 3% is wasted.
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
    std::swap(is_adopted_, taken.is_adopted_);
    std::swap(is_hosts_, taken.is_hosts_);
    return *this;
}

Block::~Block() {
    if (is_adopted_) abandon();
    if (!buffer_ || !pool_) return;
    if (!is_hosts_) pool_->forget(buffer_.size());
    pool_->take_back(std::move(buffer_));
}

void Block::give_to_host() {
    pool_->forget(buffer_.size());
    is_hosts_ = true;
}

void Block::take_from_host() {
    pool_->make_room(buffer_.size());
    pool_->count(buffer_.size());
    is_hosts_ = false;
}

Block Block::borrowing(cl::Buffer buffer) {
    Block block;
    block.buffer_ = std::move(buffer);
    return block;
}

void Block::abandon() {
    if (buffer_ && pool_ && !is_hosts_) pool_->forget(buffer_.size());
    buffer_ = {};
}

Pool::Pool(const cl::Queue& queue, cl::Budget& budget, std::function<void()> before_command)
    : queue_(queue),
      budget_(budget),
      before_command_(std::move(before_command)),
      largest_buffer_(queue.device().info(CL_DEVICE_MAX_MEM_ALLOC_SIZE).as<cl_ulong>()) {
    budget_.add(*this);
}

Pool::~Pool() { budget_.remove(*this); }

// See `Quirk::accepts_oversized_buffers`.
void Pool::check_size(std::uint64_t bytes) const {
    if (bytes <= largest_buffer_) return;
    throw MemoryError(
        budget_.refusal(bytes, text("its largest buffer is {}", bytes_text(largest_buffer_))));
}

Block Pool::allocate(std::uint64_t bytes) {
    check_size(bytes);
    if (const auto why = budget_.shortage(bytes, as_pool)) throw MemoryError(*why);
    const std::uint64_t size = std::min(size_class(bytes), most_available());
    // Of equal buffers take the last returned, which is the likeliest to be in a cache.
    const auto [first, end] = idle_by_size_.equal_range(size);
    if (first != end) return lend(take_idle(std::prev(end)));
    budget_.make_room(size);
    return lend(create(size));
}

void Pool::make_room(std::uint64_t bytes) {
    if (const auto why = budget_.shortage(bytes, as_pool)) throw MemoryError(*why);
    budget_.make_room(bytes);
}

Block Pool::adopt(const cl::HostMemory& memory) {
    check_size(memory.size);
    make_room(memory.size);
    Block block = lend(cl::detail::uncounted_buffer(
        queue_.context(), CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, memory.size, memory));
    block.is_adopted_ = true;
    return block;
}

// Makes the driver find the buffer's memory now. See `Quirk::allocates_at_first_use`.
void Pool::place(cl_mem buffer) {
    const bool aside = cl::a_user_event_has_existed() &&
                       queue_.core().quirks.has(cl::Quirk::crashes_after_held_migration);
    if (aside && !side_queue_) side_queue_ = cl::Queue(queue_.context(), queue_.core().device);
    cl::detail::QueueCore& queue = (aside ? side_queue_ : queue_).core();
    cl::Command command(queue, "clEnqueueMigrateMemObjects", {});
    command.forgo_event();
    command.enqueue(command.driver().clEnqueueMigrateMemObjects, 1, &buffer,
                    CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
    if (aside) cl::check(command.driver().clFinish(queue.active()), "clFinish");
}

cl::Buffer Pool::create(std::uint64_t bytes) {
    ++counters().driver_allocations;
    before_command_();
    try {
        cl::Buffer buffer =
            cl::detail::uncounted_buffer(queue_.context(), CL_MEM_READ_WRITE, bytes);
        place(buffer.get());
        return buffer;
    } catch (const cl::Error& error) {
        if (!budget_.relieve(error.status())) throw;
    }
    throw MemoryError(budget_.refusal(bytes, "the driver refused, with " + budget_.describe()));
}

void Pool::count(std::uint64_t bytes) {
    budget_.count(static_cast<std::int64_t>(bytes), as_pool);
    bytes_lent_ += bytes;
    most_lent_ = std::max(most_lent_, bytes_lent_);
}

Block Pool::lend(cl::Buffer buffer) {
    count(buffer.size());
    return {*this, std::move(buffer)};
}

void Pool::forget(std::uint64_t bytes) {
    bytes_lent_ -= bytes;
    budget_.count(-static_cast<std::int64_t>(bytes), as_pool);
}

void Pool::take_back(cl::Buffer buffer) {
    const std::uint64_t size = buffer.size();
    idle_bytes_ += size;
    idle_by_size_.emplace(size, idle_.insert(idle_.end(), std::move(buffer)));
    // A CPU's idle buffers take the host's memory.
    const std::uint64_t needed =
        queue_.core().is_cpu ? std::max(2 * most_lent_, idle_bytes_always_allowed) : UINT64_MAX;
    shrink_idle(std::max(std::min(budget_.limit() / 4, needed), size));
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

}  // namespace frit::runtime
