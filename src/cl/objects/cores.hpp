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

// What lies behind the public objects. Those of programs and kernels are in program_core.hpp.
namespace frit::cl::detail {

struct ContextCore {
    /// The contexts of one device share it.
    std::shared_ptr<const Handle<cl_context>> handle;
    std::vector<Device> devices;
    /// As they were given. An adopted context has none.
    std::optional<std::vector<cl_context_properties>> properties;
    std::string cache_folder;
    int version = 0;  ///< of the platform
    std::size_t largest_buffer = 0;
    /// For the runtimes on its queues, which may come and go.
    std::shared_ptr<LruCache<GeneratedKernel>> generated;

    cl_context raw() const { return handle->get(); }
    bool same(const ContextCore& other) const {
        return this == &other || (raw() == other.raw() && !(properties && other.properties));
    }
    /// Throws if `what`, which belongs to `other`, cannot be used here.
    void require(const ContextCore& other, const char* routine, const char* what) const;
    /// Some drivers hand out more without a word, and lose the context when it is used.
    void check_size(const char* routine, std::size_t size) const;
};

/// Timing slows a queue's launches on some drivers. So a queue that was made without it gets a twin
/// that has it, which takes the commands while a profile runs. Hold the engine lock.
struct QueueCore : std::enable_shared_from_this<QueueCore> {
    QueueCore(Handle<cl_command_queue> made, std::shared_ptr<ContextCore> owner);
    ~QueueCore();
    QueueCore(const QueueCore&) = delete;
    QueueCore& operator=(const QueueCore&) = delete;

    /// The one of the two that holds the latest commands.
    cl_command_queue active() const { return on_twin ? twin.get() : handle.get(); }
    cl_command_queue timed_twin();
    /// From now on commands go to that lane, after all that the other has.
    void use_twin(bool to_twin);

    void flush() const;
    /// Ends after every command so far, which it flushes.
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
    std::shared_ptr<const Mapping> page;  ///< of `copy_and_wait`
    WaitList user_events;  ///< among them are the unset user events that its commands wait for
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
    Owner parent;  ///< that it is a part of
    Handle<cl_mem> handle;
    std::size_t size = 0;
    cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
    Sizes shape;  ///< of an image
    std::size_t pixel_size = 0;
    Usage usage;
    bool host_is_read_only = false;  ///< the memory of `CL_MEM_USE_HOST_PTR`
    MemoryCore* whole = nullptr;     ///< of a sub-buffer, which starts at `origin` there
    std::size_t origin = 0;
    const QueueCore* only_queue = nullptr;  ///< while no other has used it, if its maker cares
    std::shared_ptr<Watcher> watcher;
};

/// Call it before a command on `memory` is enqueued, or with a null queue before its handle is
/// given out. Hold the engine lock, which it may release if the memory has a watcher.
inline void touch(MemoryCore& memory, QueueCore* queue, bool writes) {
    MemoryCore& root = memory.root();
    if (root.only_queue != queue) root.only_queue = nullptr;
    if (root.watcher) std::shared_ptr(root.watcher)->before_use(queue, writes);
}

/// The core of a new or adopted object. With the name of its `maker`, it counts as in use.
std::shared_ptr<MemoryCore> memory_core(std::shared_ptr<ContextCore> context, Handle<cl_mem> handle,
                                        const char* maker = nullptr, Owner parent = {});

/// For those who count the bytes in use themselves.
Buffer uncounted_buffer(const Context& context, cl_mem_flags flags, std::size_t size,
                        const HostMemory& host = {});

/// The handle, for those who use it on queues that Frit does not see.
cl_mem expose(const Memory& memory);

/// Checks the host memory for a new object that needs `size` bytes of it.
void check_host_memory(const char* routine, cl_mem_flags flags, const HostMemory& host,
                       std::size_t size);
/// If the flags make `memory` use it, holds `host` until the driver has freed `memory`.
void keep_host_memory(MemoryCore& memory, cl_mem_flags flags, const HostMemory& host);

/// The core of `memory`, which must be a buffer in the queue's context. It is touched.
MemoryCore& buffer_on(QueueCore& queue, const Memory& memory, const char* routine, bool writes);
/// The same for an image.
const MemoryCore& image_on(const QueueCore& queue, const Memory& memory, const char* routine);

struct SamplerCore {
    std::shared_ptr<ContextCore> context;
    Handle<cl_sampler> handle;
};

struct SvmCore {
    ~SvmCore();

    HostMemory range;                  ///< its owner frees the memory
    std::shared_ptr<QueueCore> queue;  ///< of `Svm::free_after`
    Buffer buffer;                     ///< of `buffer_over`
};

/// The same bytes as a buffer, which does not keep them alive.
const Buffer& buffer_over(const Svm& memory, const Context& context);

}  // namespace frit::cl::detail
