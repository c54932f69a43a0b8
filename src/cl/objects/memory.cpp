#include <algorithm>

#include "cl/driver/info.hpp"
#include "cl/driver/sizes.hpp"
#include "cl/objects/cores.hpp"
#include "cl/objects/deferred_release.hpp"
#include "cl/objects/image_format.hpp"
#include "cl/objects/new_memory.hpp"
#include "support/lock.hpp"
#include "support/text.hpp"

namespace frit::cl {
namespace {

using detail::Handle;
using detail::MemoryCore;

Info memory_info(cl_mem memory, cl_mem_info name) {
    return ask("clGetMemObjectInfo", api(memory).clGetMemObjectInfo, memory, name);
}

void CL_CALLBACK drop_owner(cl_mem /*memory*/, void* owner) { delete static_cast<Owner*>(owner); }

std::shared_ptr<MemoryCore> new_buffer(const Context& given, cl_mem_flags flags, std::size_t size,
                                       const HostMemory& host, bool counted) {
    auto context = given.share_core();
    if (size == 0) size = host.size;
    if (size == 0) throw Error(CL_INVALID_BUFFER_SIZE, "clCreateBuffer", "the size is 0");
    detail::check_host_memory("clCreateBuffer", flags, host, size);
    context->check_size("clCreateBuffer", size);
    sweep();
    const auto make = [context, flags, size, data = host.data](cl_int* status) {
        return api(context->raw()).clCreateBuffer(context->raw(), flags, size, data, status);
    };
    auto [handle, status] = detail::new_memory(context->devices[0], flags, host, size, make);
    if (status != CL_SUCCESS) throw Error(status, "clCreateBuffer", bytes_text(size));
    auto core = detail::memory_core(std::move(context), std::move(handle),
                                    counted ? "clCreateBuffer" : nullptr);
    keep_host_memory(*core, flags, host);
    return core;
}

std::shared_ptr<MemoryCore> new_pipe(const Context& given, cl_mem_flags flags, cl_uint packet_size,
                                     cl_uint most_packets) {
    auto context = given.share_core();
    cl_context raw = context->raw();
    Handle handle(create("clCreatePipe", FRIT_CL_SINCE(200, context->version, raw, clCreatePipe),
                         raw, flags, packet_size, most_packets, nullptr));
    return detail::memory_core(std::move(context), std::move(handle), "clCreatePipe");
}

}  // namespace

namespace detail {

void* raw_of(const MemoryCore& core) { return core.handle.get(); }

std::shared_ptr<MemoryCore> memory_core(std::shared_ptr<ContextCore> context, Handle<cl_mem> handle,
                                        const char* maker, Owner parent) {
    cl_mem raw = handle.get();
    const auto size = memory_info(raw, CL_MEM_SIZE).as<std::size_t>();
    Usage usage = maker ? Usage(context->devices[0], size, maker) : Usage();
    auto core = std::make_shared<MemoryCore>(MemoryCore{
        .context = std::move(context),
        .parent = std::move(parent),
        .handle = std::move(handle),
        .size = size,
        .type = memory_info(raw, CL_MEM_TYPE).as<cl_mem_object_type>(),
        .usage = std::move(usage),
    });
    if (is_image(core->type)) {
        const auto measure = [&](cl_image_info name) {
            return ask("clGetImageInfo", api(raw).clGetImageInfo, raw, name).as<std::size_t>();
        };
        core->pixel_size = measure(CL_IMAGE_ELEMENT_SIZE);
        core->shape = shape_of({core->type, measure(CL_IMAGE_WIDTH), measure(CL_IMAGE_HEIGHT),
                                measure(CL_IMAGE_DEPTH), measure(CL_IMAGE_ARRAY_SIZE)});
    }
    return core;
}

Buffer uncounted_buffer(const Context& context, cl_mem_flags flags, std::size_t size,
                        const HostMemory& host) {
    return Buffer(new_buffer(context, flags, size, host, false));
}

cl_mem expose(const Memory& memory) {
    const EngineLock lock;
    touch(memory.core(), nullptr, true);
    return memory.get();
}

void check_host_memory(const char* routine, cl_mem_flags flags, const HostMemory& host,
                       std::size_t size) {
    const bool wanted = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
    if (wanted != (host.data != nullptr)) {
        throw Error(CL_INVALID_HOST_PTR, routine,
                    wanted ? "COPY_HOST_PTR and USE_HOST_PTR need host memory"
                           : "host memory needs the flag COPY_HOST_PTR or USE_HOST_PTR");
    }
    if (wanted) check_span(routine, "host memory", 0, size, host.size);
    if (host.read_only && (flags & CL_MEM_USE_HOST_PTR) && !(flags & CL_MEM_READ_ONLY)) {
        throw Error(CL_INVALID_HOST_PTR, routine,
                    "USE_HOST_PTR on read-only host memory needs the flag READ_ONLY");
    }
}

void keep_host_memory(MemoryCore& memory, cl_mem_flags flags, const HostMemory& host) {
    if (!(flags & CL_MEM_USE_HOST_PTR)) return;
    memory.host_is_read_only = host.read_only;
    if (!host.owner) return;
    cl_mem raw = memory.handle.get();
    auto* owner = new Owner(host.owner);
    const cl_int status = api(raw).clSetMemObjectDestructorCallback(raw, drop_owner, owner);
    if (status == CL_SUCCESS) return;
    delete owner;
    throw Error(status, "clSetMemObjectDestructorCallback");
}

MemoryCore& buffer_on(QueueCore& queue, const Memory& memory, const char* routine, bool writes) {
    MemoryCore& core = memory.core();
    queue.context->require(*core.context, routine, "buffer");
    if (core.type != CL_MEM_OBJECT_BUFFER) {
        throw Error(CL_INVALID_MEM_OBJECT, routine, "the memory object is no buffer");
    }
    touch(core, &queue, writes);
    return memory.core();  // which throws if another thread has released it meanwhile
}

const MemoryCore& image_on(const QueueCore& queue, const Memory& memory, const char* routine) {
    const MemoryCore& core = memory.core();
    queue.context->require(*core.context, routine, "image");
    if (is_image(core.type)) return core;
    throw Error(CL_INVALID_MEM_OBJECT, routine, "the memory object is no image");
}

}  // namespace detail

Memory Memory::adopt(cl_mem raw, bool retain) {
    Handle handle(raw, retain);
    const Context context = Context::adopt(memory_info(raw, CL_MEM_CONTEXT).as<cl_context>());
    return Memory(detail::memory_core(context.share_core(), std::move(handle)));
}

Info Memory::info(cl_mem_info name) const { return memory_info(get(), name); }

Context Memory::context() const { return Context(core().context); }

cl_mem_object_type Memory::type() const { return core().type; }

std::size_t Memory::size() const { return core().size; }

Buffer::Buffer(const Context& context, cl_mem_flags flags, std::size_t size, const HostMemory& host)
    : Memory(new_buffer(context, flags, size, host, true)) {}

Buffer Buffer::sub_region(std::size_t origin, std::size_t size, cl_mem_flags flags) const {
    check_span("clCreateSubBuffer", "buffer", origin, size, core().size);
    // OpenCL has no sub-buffers of sub-buffers.
    auto* whole = info(CL_MEM_ASSOCIATED_MEMOBJECT).as<cl_mem>();
    const cl_buffer_region region{origin + (whole ? info(CL_MEM_OFFSET).as<std::size_t>() : 0),
                                  size};
    cl_int status = CL_SUCCESS;
    Handle part(api(get()).clCreateSubBuffer(whole ? whole : get(), flags,
                                             CL_BUFFER_CREATE_TYPE_REGION, &region, &status));
    if (status == CL_MISALIGNED_SUB_BUFFER_OFFSET) {
        const auto bits =
            core().context->devices[0].info(CL_DEVICE_MEM_BASE_ADDR_ALIGN).as<cl_uint>();
        throw Error(status, "clCreateSubBuffer",
                    text("the origin {} is no multiple of {} bytes", origin, bits / 8));
    }
    check(status, "clCreateSubBuffer");
    auto made = detail::memory_core(core().context, std::move(part), nullptr, share_core());
    made->host_is_read_only = core().host_is_read_only;
    made->whole = &core().root();
    made->origin = core().origin + origin;
    return Buffer(std::move(made));
}

Pipe::Pipe(const Context& context, cl_mem_flags flags, cl_uint packet_size, cl_uint most_packets)
    : Memory(new_pipe(context, flags, packet_size, most_packets)) {}

Info Pipe::pipe_info(cl_uint name) const {
    return ask("clGetPipeInfo", FRIT_CL_SINCE(200, core().context->version, get(), clGetPipeInfo),
               get(), name);
}

}  // namespace frit::cl
