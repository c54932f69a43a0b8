#include "opencl/memory.hpp"

#include "cl/objects/cores.hpp"
#include "opencl/queries.hpp"

namespace frit::python {
namespace {

using cl::Buffer;
using cl::Memory;

constexpr cl_mem_flags host_pointer_flags =
    CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

cl::HostMemory used_host_memory(nb::handle self) {
    const auto& memory = nb::cast<const Memory&>(self);
    if (!(memory.info(CL_MEM_FLAGS).as<cl_mem_flags>() & CL_MEM_USE_HOST_PTR)) {
        throw cl::Error(CL_INVALID_VALUE, "get_host_array",
                        "only memory that was made with USE_HOST_PTR has a host array");
    }
    cl::HostMemory host(memory.info(CL_MEM_HOST_PTR).as<void*>(), memory.size(),
                        memory.share_core());
    host.read_only = memory.core().host_is_read_only;
    return host;
}

void init_buffer(nb::pointer_and_handle<Buffer> self, const cl::Context& context,
                 cl_mem_flags flags, nb::handle size, nb::handle hostbuf) {
    const std::size_t bytes = to_size(size, "size");
    allocating([&] { new (self.p) Buffer(context, flags, bytes, initial_memory(hostbuf, flags)); });
    release_dropped();
    remember_hostbuf(self.h, flags, hostbuf);
}

Buffer slice_of(const Buffer& self, const nb::slice& slice) {
    const auto [start, stop, step, length] = slice.compute(self.size());
    if (step != 1) throw cl::Error(CL_INVALID_VALUE, "Buffer[]", "a slice must have a step of 1");
    return self.sub_region(start, length,
                           self.info(CL_MEM_FLAGS).as<cl_mem_flags>() & ~host_pointer_flags);
}

// An array's buffer shows its own size, and not that of the block that a pool had for it.
nb::object memory_answer(nb::handle self, const Constants& queries, cl_uint name) {
    if (name == CL_MEM_SIZE) return nb::cast(nb::cast<const Memory&>(self).size());
    return answer_of<Memory, CL_MEM_CONTEXT>(self, queries, name);
}

void bind_base(nb::module_& module) {
    auto type = open_class<Memory>(module, "MemoryObject", "A buffer, an image or a pipe.",
                                   exporting<used_host_memory>());
    type.attr("hostbuf") = nb::none();
    type.def(
        "get_host_array",
        [](nb::handle self, nb::handle shape, nb::handle dtype, nb::handle order) {
            used_host_memory(self);  // NumPy would hide the error
            return array_over(self, shape, dtype, order);
        },
        "shape"_a, "dtype"_a, "order"_a = "C");
    define_queries(type, "get_info", "mem_info", memory_answer);
    define_identity<Memory>(type, [](void* raw, bool retain) {
        return wrap_memory(Memory::adopt(static_cast<cl_mem>(raw), retain));
    });
    define_release(type, [](nb::handle self) {
        nb::cast<const Memory&>(self).release();
        self.attr("hostbuf") = nb::none();
    });
    module.attr("MemoryObjectHolder") = type;
}

void bind_pipe(nb::module_& module) {
    auto type = open_class<cl::Pipe, Memory>(module, "Pipe", "Packets from kernel to kernel.");
    type.def(
        "__init__",
        [](cl::Pipe* self, const cl::Context& context, cl_mem_flags flags, cl_uint packet_size,
           cl_uint max_packets, nb::handle properties) {
            if (!to_properties(properties).empty()) {
                throw cl::Error(CL_INVALID_VALUE, "clCreatePipe", "pipes have no properties");
            }
            new (self) cl::Pipe(context, flags, packet_size, max_packets);
        },
        "context"_a, "flags"_a, "packet_size"_a, "max_packets"_a, "properties"_a = nb::tuple());
    define_queries(type, "get_pipe_info", "pipe_info",
                   [](nb::handle self, const Constants& queries, cl_uint name) {
                       return to_python(queries, name,
                                        nb::cast<const cl::Pipe&>(self).pipe_info(name));
                   });
}

}  // namespace

void remember_hostbuf(nb::handle self, cl_mem_flags flags, nb::handle hostbuf) {
    if (flags & CL_MEM_USE_HOST_PTR) self.attr("hostbuf") = hostbuf;
}

nb::object wrap_memory(const Memory& memory) {
    if (memory.type() == CL_MEM_OBJECT_BUFFER) return nb::cast(Buffer(memory.share_core()));
    if (memory.type() == CL_MEM_OBJECT_PIPE) return nb::cast(cl::Pipe(memory.share_core()));
    return nb::cast(cl::Image(memory.share_core()));
}

void bind_memory(nb::module_& module) {
    bind_base(module);
    open_class<Buffer, Memory>(module, "Buffer", "Bytes on the device.")
        .def("__init__", init_buffer, "context"_a, "flags"_a, "size"_a = 0,
             "hostbuf"_a = nb::none())
        .def("get_sub_region", &Buffer::sub_region, "origin"_a, "size"_a, "flags"_a = 0)
        .def("__getitem__", slice_of);
    bind_pipe(module);
    module.def(
        "enqueue_migrate_mem_objects",
        [](const CommandQueue& queue, nb::handle objects, cl_mem_migration_flags flags,
           nb::handle wait_for) {
            return cl::migrate(queue.use(),
                               list_of<Memory>(objects, "mem_objects", "a list of memory objects"),
                               flags, to_wait_list(wait_for));
        },
        "queue"_a, "mem_objects"_a, "flags"_a = 0, "wait_for"_a = nb::none());
}

}  // namespace frit::python
