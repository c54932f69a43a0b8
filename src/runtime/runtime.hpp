#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "frit/cl/kernel.hpp"
#include "runtime/kernel_builder.hpp"
#include "runtime/pool.hpp"
#include "runtime/staging.hpp"

namespace frit::runtime {

/// One device with its queue, memory pool and kernel builder. Hold the engine lock; calls that wait
/// or build release it meanwhile.
class Runtime {
public:
    /// On a user's queue every launch has an event, so `outstanding` needs no marker.
    explicit Runtime(cl::Queue queue, bool has_users_queue = false);

    const cl::Device& device() const { return queue_.device(); }
    cl::Context context() const { return queue_.context(); }
    bool is_in(const cl::Context& context) const;
    const cl::Queue& queue() const { return queue_; }
    bool has_users_queue() const { return has_users_queue_; }
    /// Whether the device is the host's own processor, so that a mapped buffer is plain memory.
    bool is_host() const { return is_host_; }
    Pool& pool() { return pool_; }

    /// Builds generated kernels, with exact arithmetic.
    std::vector<cl::GeneratedKernel> build(const std::vector<cl::KernelSource>& sources);

    /// Enqueues a kernel whose arguments are set, and that moves `bytes`. Keeps the lock.
    void launch(const cl::GeneratedKernel& kernel, const cl::Sizes& global, const cl::Sizes& local,
                std::uint64_t bytes);
    /// The same for a piece of a launch, which it hands to the device at once.
    void launch(const cl::GeneratedKernel& kernel, const cl::Piece& piece, std::uint64_t bytes);
    /// Enqueues a user's kernel. Its arguments are checked, and not kept afterwards.
    void launch(const cl::Kernel& kernel, const cl::Range& range,
                std::span<const cl::Argument> arguments);
    /// Hands the enqueued commands to the device.
    void submit() {
        if (!has_users_queue_) queue_.flush();  // on a user's queue, a wait flushes
    }
    /// Waits while too many launches are in flight.
    void throttle();
    /// Waits while too much adopted host memory is in flight, since that is freed only after its
    /// kernels have run. Call this before `Pool::adopt`.
    void throttle_adoption(std::int64_t bytes);
    /// Waits for every command enqueued so far.
    void synchronize();

    Block upload(const void* source, std::size_t size);
    void overwrite(const Block& target, const void* source, std::size_t size);
    void copy(const Block& target, const Block& source, std::size_t size);
    Block duplicate(const Block& source, std::size_t size);
    void download(const Block& source, std::size_t offset, void* target, std::size_t size);

    /// Waits until the host may read and write the block.
    cl::Mapping map(const Block& block);
    void unmap(const cl::Mapping& mapping);

    /// What a command of another queue must wait for before it uses the runtime's memory. Pass its
    /// event to `follow` without releasing the lock.
    cl::WaitList outstanding();
    /// Makes all later work wait for a command that waited for `outstanding()`.
    void follow(cl::Event outside);
    /// Makes all later work wait for `event`.
    void wait_for(const cl::Event& event);
    /// Orders the commands that `other` gets from now on after all earlier work of the runtime, and
    /// before the runtime's next command.
    void share_with(const cl::Queue& other);

private:
    std::vector<cl::GeneratedKernel> compile(const std::vector<cl::KernelSource>& sources);
    /// Orders the next command after the work of other queues. Call this before each command.
    void join_outside();
    void throw_if_failed() const;
    /// Call this before each launch. Returns whether `launched` needs an event.
    bool next_launch();
    void launched(cl::Event done);

    const cl::Queue queue_;
    const bool has_users_queue_;
    const bool is_in_order_;
    const bool is_host_;
    Pool pool_;
    Staging staging_;
    cl::KernelBuilder builder_;
    std::uint64_t launches_ = 0;
    std::deque<cl::Event> milestones_;  ///< the events of every 256th launch
    cl::Event adoption_mark_;
    std::int64_t bytes_adopted_ = 0;  ///< since that mark
    cl::Event latest_;                ///< ends after all work, unless there are new commands
    std::vector<cl::Queue> sharers_;  ///< the queues that the next command waits for
    bool has_new_commands_ = false;
    bool must_join_ = false;  ///< the queue does not wait for `latest_` yet
};

}  // namespace frit::runtime
