#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <string>

#include "cl/objects/budget.hpp"
#include "frit/cl/commands.hpp"

namespace frit::runtime {

class Pool;

/// Device memory on loan from a pool, which must outlive it.
class Block {
public:
    Block() = default;
    Block(Block&& other) noexcept = default;
    Block& operator=(Block&& other) noexcept;
    ~Block();

    /// Wraps a buffer that belongs to someone else, and never goes to a pool.
    static Block borrowing(cl::Buffer buffer);
    /// Lets the buffer go without offering it for another use.
    void abandon();

    /// While the host has the memory, it does not count as the device's.
    void give_to_host();
    void take_from_host();

    const cl::Buffer& buffer() const { return buffer_; }
    bool is_borrowed() const { return !pool_; }
    /// Whether it came from `Pool::adopt`, and so may be aligned only as its elements are.
    bool is_adopted() const { return is_adopted_; }
    explicit operator bool() const { return static_cast<bool>(buffer_); }

private:
    friend class Pool;
    Block(Pool& pool, cl::Buffer buffer);

    Pool* pool_ = nullptr;
    cl::Buffer buffer_;
    bool is_adopted_ = false;
    bool is_hosts_ = false;
};

/// Keeps returned buffers for the next request. All their users share one in-order queue, so a
/// buffer may be lent again while commands on it are still in flight. Hold the engine lock.
class Pool final : public cl::Reserve {
public:
    /// The pool calls `before_command` whenever it is about to use the queue.
    Pool(const cl::Queue& queue, cl::Budget& budget, std::function<void()> before_command = [] {});
    ~Pool() override;
    Pool(const Pool&) = delete;
    Pool& operator=(const Pool&) = delete;

    /// Throws `MemoryError` with the sizes.
    Block allocate(std::uint64_t bytes);
    /// Wraps host memory as a buffer, which counts as the pool's while it is in use.
    Block adopt(const cl::HostMemory& memory);
    /// Throws as `allocate` does, if no buffer of the device can be that large.
    void check_size(std::uint64_t bytes) const;

    std::uint64_t largest_buffer() const { return largest_buffer_; }
    std::uint64_t bytes_lent() const { return bytes_lent_; }
    std::uint64_t most_available() const { return std::min(largest_buffer_, budget_.room()); }
    cl::Budget& budget() const { return budget_; }
    std::uint64_t idle_bytes() const override { return idle_bytes_; }
    std::size_t idle_count() const { return idle_.size(); }
    void shrink_idle(std::uint64_t most_bytes) override;

private:
    friend class Block;
    using Idle = std::list<cl::Buffer>;

    Block lend(cl::Buffer buffer);
    void make_room(std::uint64_t bytes);
    void count(std::uint64_t bytes);
    void forget(std::uint64_t bytes);
    void take_back(cl::Buffer buffer);
    cl::Buffer take_idle(std::multimap<std::uint64_t, Idle::iterator>::iterator entry);
    cl::Buffer create(std::uint64_t bytes);
    void place(cl_mem buffer);

    const cl::Queue& queue_;
    cl::Budget& budget_;
    std::function<void()> before_command_;
    cl::Queue side_queue_;  ///< see `place`
    std::uint64_t largest_buffer_;
    std::uint64_t bytes_lent_ = 0;
    std::uint64_t most_lent_ = 0;
    std::uint64_t idle_bytes_ = 0;
    Idle idle_;  ///< oldest first
    std::multimap<std::uint64_t, Idle::iterator> idle_by_size_;
};

}  // namespace frit::runtime
