#pragma once

#include <vector>

#include "frit/cl/event.hpp"

namespace frit::cl {

namespace detail {
void* raw_of(const QueueCore& core);
inline constexpr Kind queue_kind{"CommandQueue", CL_INVALID_COMMAND_QUEUE};
}  // namespace detail

/// No command blocks. Dropping a queue does not wait either: its commands still run.
class Queue : public detail::Object<cl_command_queue, detail::QueueCore, detail::queue_kind> {
public:
    using Object::Object;
    /// Makes a queue on the context's first device.
    explicit Queue(const Context& context) : Queue(context, context.devices().front()) {}
    /// `more` are further keys and values in turn, which need OpenCL 2.0.
    Queue(const Context& context, const Device& device, cl_command_queue_properties properties = 0,
          std::vector<cl_ulong> more = {});

    /// Wraps a handle from elsewhere. Without `retain`, this takes over the caller's reference.
    static Queue adopt(cl_command_queue raw, bool retain = true);

    /// The driver's handle, on which others may enqueue too.
    cl_command_queue get() const;

    Info info(cl_command_queue_info name) const;
    Context context() const;
    const Device& device() const;

    /// Returns an event that ends after these events, or after all earlier commands if none is
    /// given.
    Event marker(const WaitList& after = {}) const;
    /// A marker for which all later commands wait.
    Event barrier(const WaitList& after = {}) const;

    /// Hands the commands to the device.
    void flush() const;
    /// Waits for every command.
    void finish() const;

    /// Makes this on-device queue the one that kernels get from `get_default_queue`.
    void make_device_default() const;
};

}  // namespace frit::cl
