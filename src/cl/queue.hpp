#pragma once

#include <chrono>
#include <cstddef>

#include "cl/event.hpp"
#include "cl/kernel.hpp"

namespace frit::cl {

/// No command blocks: the host memory of a copy must stay alive until its event is complete.
class Queue : public Handle<cl_command_queue, &cl_icd_dispatch::clRetainCommandQueue,
                            &cl_icd_dispatch::clReleaseCommandQueue> {
public:
    Queue(const Context& context, const Device& device, cl_command_queue_properties properties = 0);

    const Context& context() const { return context_; }
    const Device& device() const { return device_; }

    /// An event costs time on most drivers, so the result is empty unless one is asked for.
    Event launch(const Kernel& kernel, std::size_t global, std::size_t local,
                 bool with_event = false) const;
    Event write(const Buffer& target, std::size_t offset, const void* source,
                std::size_t size) const;
    Event read(const Buffer& source, std::size_t offset, void* target, std::size_t size) const;
    /// Maps the whole buffer for reading and writing.
    Event map(const Buffer& buffer, void*& mapped) const;
    void unmap(const Buffer& buffer, void* mapped) const;
    Event marker() const;

    void flush() const;
    /// Flushes, then waits in the way that suits the device. See `Event::wait`.
    void wait(const Event& event) const;
    /// Waits for every command. Unlike `wait` it keeps all locks and cannot be interrupted.
    void finish() const;

private:
    Context context_;
    Device device_;
    std::chrono::microseconds spin_;
};

}  // namespace frit::cl
