#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cl/driver/api.hpp"
#include "cl/driver/quirks.hpp"
#include "cl/objects/budget.hpp"
#include "frit/cl/commands.hpp"
#include "support/lru_cache.hpp"

namespace frit::cl {
class GeneratedKernel;
}

// The state behind the public objects. That of programs and kernels is in program_core.hpp.
namespace frit::cl::detail {

struct ContextCore {
    /// All contexts of a single device share this handle.
    std::shared_ptr<const Handle<cl_context>> handle;
    std::vector<Device> devices;
    /// The properties as the user gave them. An adopted context has none.
    std::optional<std::vector<cl_context_properties>> properties;
    std::string cache_folder;
    int version = 0;  ///< of the platform
    std::size_t largest_buffer = 0;
    /// The generated kernels of the runtimes on this context's queues, which may come and go.
    std::shared_ptr<LruCache<GeneratedKernel>> generated;

    cl_context raw() const { return handle->get(); }
    bool same(const ContextCore& other) const {
        return this == &other || (raw() == other.raw() && !(properties && other.properties));
    }
    /// Throws if `what`, which belongs to `other`, cannot be used here.
    void require(const ContextCore& other, const char* routine, const char* what) const;
    /// Throws above `largest_buffer`. See `Quirk::accepts_oversized_buffers`.
    void check_size(const char* routine, std::size_t size) const;
};

/// A queue that was made without profiling gets a twin that has it, and the twin takes the commands
/// while a profile runs. See `Quirk::launches_slowly_when_timed`. Hold the engine lock.
struct QueueCore : std::enable_shared_from_this<QueueCore> {
    QueueCore(Handle<cl_command_queue> made, std::shared_ptr<ContextCore> owner);
    ~QueueCore();
    QueueCore(const QueueCore&) = delete;
    QueueCore& operator=(const QueueCore&) = delete;

    /// The driver's queue that holds the latest commands: the twin, or the queue itself.
    cl_command_queue active() const { return on_twin ? twin.get() : handle.get(); }
    cl_command_queue timed_twin();
    /// Sends later commands to the twin or back to the queue, ordered after all earlier ones.
    void use_twin(bool to_twin);

    void flush() const;
    /// Flushes the queue, and returns an event that ends after every command so far.
    Event mark_end() const;

    std::shared_ptr<ContextCore> context;
    Device device;
    Handle<cl_command_queue> handle;
    Handle<cl_command_queue> twin;
    cl_command_queue_properties properties;
    std::string device_name;
    std::size_t local_memory;
    bool is_cpu;
    Quirks quirks;
    std::shared_ptr<const Mapping> page;  ///< pinned memory for `copy_and_wait`
    /// Includes every unset user event that the queue's commands wait for.
    WaitList user_events;
    bool on_twin = false;
    bool exposed = false;                      ///< others may enqueue on `handle`
    std::atomic<cl_int> failure = CL_SUCCESS;  ///< of a command that was seen to fail
};

/// The queues that exist. Hold the engine lock.
std::vector<std::shared_ptr<QueueCore>> live_queues();

/// Keeps a buffer in step with a lazy array.
class Watcher {
public:
    virtual ~Watcher() = default;
    /// See `touch`.
    virtual void before_use(QueueCore* queue, bool writes) = 0;
};

struct MemoryCore {
    MemoryCore& root() { return whole ? *whole : *this; }

    std::shared_ptr<ContextCore> context;
    Owner parent;  ///< the object that this one is a part of
    Handle<cl_mem> handle;
    std::size_t size = 0;
    cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
    Sizes shape;  ///< of an image
    std::size_t pixel_size = 0;
    Usage usage;
    bool host_is_read_only = false;  ///< describes the memory of `CL_MEM_USE_HOST_PTR`
    /// The buffer that a sub-buffer is a part of, from `origin` on.
    MemoryCore* whole = nullptr;
    std::size_t origin = 0;
    /// The only queue that has used the memory, if its maker wants that tracked. Any other use
    /// clears it.
    const QueueCore* only_queue = nullptr;
    std::shared_ptr<Watcher> watcher;
};

/// Call this before enqueuing a command on `memory`, or with a null queue before giving out its
/// handle. Hold the engine lock, which this may release if the memory has a watcher.
inline void touch(MemoryCore& memory, QueueCore* queue, bool writes) {
    MemoryCore& root = memory.root();
    if (root.only_queue != queue) root.only_queue = nullptr;
    if (root.watcher) std::shared_ptr(root.watcher)->before_use(queue, writes);
}

/// Makes the core of a new or adopted object. If `maker` names the call that created it, its bytes
/// count against the budget.
std::shared_ptr<MemoryCore> memory_core(std::shared_ptr<ContextCore> context, Handle<cl_mem> handle,
                                        const char* maker = nullptr, Owner parent = {});

/// Makes a buffer that does not count against the budget, for callers that count its bytes
/// themselves.
Buffer uncounted_buffer(const Context& context, cl_mem_flags flags, std::size_t size,
                        const HostMemory& host = {});

/// Gives out the handle, which may then be used on queues that Frit does not see.
cl_mem expose(const Memory& memory);

/// Checks the host memory for a new object that needs `size` bytes of it.
void check_host_memory(const char* routine, cl_mem_flags flags, const HostMemory& host,
                       std::size_t size);
/// If the flags make `memory` use it, holds `host` until the driver has freed `memory`.
void keep_host_memory(MemoryCore& memory, cl_mem_flags flags, const HostMemory& host);

/// Checks that `memory` is a buffer in the queue's context, calls `touch`, and returns its core.
MemoryCore& buffer_on(QueueCore& queue, const Memory& memory, const char* routine, bool writes);
/// Checks that `memory` is an image in the queue's context, and returns its core.
const MemoryCore& image_on(const QueueCore& queue, const Memory& memory, const char* routine);

struct SamplerCore {
    std::shared_ptr<ContextCore> context;
    Handle<cl_sampler> handle;
};

struct SvmCore {
    ~SvmCore();

    HostMemory range;                  ///< its owner frees the memory
    std::shared_ptr<QueueCore> queue;  ///< set by `Svm::free_after`
    Buffer buffer;                     ///< made by `buffer_over`
};

/// A buffer over the same bytes, which does not keep them alive.
const Buffer& buffer_over(const Svm& memory, const Context& context);

}  // namespace frit::cl::detail
