#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "cl/kernel_builder.hpp"
#include "runtime/pool.hpp"
#include "runtime/profiler.hpp"
#include "runtime/transfers.hpp"

namespace frit::runtime {

/// A device at work. Hold the engine lock; calls that wait or build release it meanwhile.
class Runtime {
public:
    /// `queue` must be in order.
    explicit Runtime(cl::Queue queue);

    const cl::Device& device() const { return queue_.device(); }
    Pool& pool() { return pool_; }

    /// Builds generated kernels, with exact arithmetic.
    std::vector<cl::Kernel> build(const std::vector<cl::KernelSource>& sources);

    /// Enqueues a kernel whose arguments are set, and that moves `bytes`. Keeps the lock.
    void launch(const cl::Kernel& kernel, std::size_t global, std::size_t local,
                std::uint64_t bytes);
    /// Hands the enqueued commands to the device.
    void submit() { queue_.flush(); }
    /// Waits while too many launches are in flight.
    void throttle();
    /// Waits for every command enqueued so far.
    void synchronize();
    /// The same, but it keeps every lock and cannot be interrupted.
    void finish() { queue_.finish(); }

    Block upload(const void* source, std::size_t size);
    void download(const Block& source, std::size_t offset, void* target, std::size_t size);

    void start_profile();
    std::vector<Span> stop_profile();

    /// While it lives, a running profile counts the time as this kind of host work.
    class Activity {
    public:
        Activity(const Runtime& runtime, const char* name);
        ~Activity();
        Activity(const Activity&) = delete;
        Activity& operator=(const Activity&) = delete;

    private:
        std::shared_ptr<Profiler> profiler_;
        const char* name_;
        double start_;
    };

private:
    void switch_queue(cl::Queue next);

    const cl::Queue plain_queue_;
    cl::Queue queue_;  ///< the plain one, or during a profile one that records times
    Pool pool_;
    Transfers transfers_;
    cl::KernelBuilder builder_;
    std::shared_ptr<Profiler> profiler_;
    std::uint64_t launches_ = 0;
    std::deque<cl::Event> milestones_;  ///< of every so many launches
};

}  // namespace frit::runtime
