#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <string>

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

    /// Memory of someone else's, which goes to no pool.
    static Block borrowing(cl::Buffer buffer);
    /// Lets the buffer go without offering it for another use.
    void abandon();

    const cl::Buffer& buffer() const { return buffer_; }
    explicit operator bool() const { return static_cast<bool>(buffer_); }

private:
    friend class Pool;
    Block(Pool& pool, cl::Buffer buffer);

    Pool* pool_ = nullptr;
    cl::Buffer buffer_;
};

/// Keeps returned buffers for the next request. All their users share one in-order queue, so a
/// buffer may be lent again while commands on it are still in flight. Hold the engine lock.
class Pool {
public:
    /// The limit is `FRIT_MEMORY_LIMIT`, and at most the device's memory.
    explicit Pool(const cl::Queue& queue);

    /// Throws `MemoryError` with the sizes.
    Block allocate(std::uint64_t bytes);

    std::uint64_t limit() const { return limit_; }
    void set_limit(std::uint64_t bytes);
    std::uint64_t idle_bytes() const { return idle_bytes_; }

private:
    friend class Block;
    using Idle = std::list<cl::Buffer>;

    Block lend(cl::Buffer buffer);
    void forget(std::uint64_t bytes);
    void take_back(cl::Buffer buffer);
    cl::Buffer take_idle(std::multimap<std::uint64_t, Idle::iterator>::iterator entry);
    void shrink_idle(std::uint64_t most_bytes);
    cl::Buffer create(std::uint64_t bytes);
    [[noreturn]] void refuse(std::uint64_t bytes, const std::string& why) const;

    const cl::Queue& queue_;
    std::uint64_t device_memory_;
    std::uint64_t largest_buffer_;
    std::uint64_t limit_;
    std::uint64_t lent_bytes_ = 0;
    std::uint64_t idle_bytes_ = 0;
    Idle idle_;  ///< oldest first
    std::multimap<std::uint64_t, Idle::iterator> idle_by_size_;
};

}  // namespace frit::runtime
