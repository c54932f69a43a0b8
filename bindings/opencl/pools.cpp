#include "cl/objects/bins.hpp"
#include "opencl/svm.hpp"

namespace frit::python {
namespace {

using cl::Bins;

// Allocators have objects of their own, so the user may release the ones that were given.
cl::Queue own_queue(const cl::Queue& queue) {
    return queue ? cl::Queue(queue.share_core()) : queue;
}

struct Allocator {
    cl::Buffer allocate(std::size_t size) const {
        cl::Buffer buffer(context, flags, size);
        // A refusal must come here, despite `Quirk::allocates_at_first_use`.
        const cl::Memory& memory = buffer;
        if (queue) cl::migrate(queue, {&memory, 1}, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
        return buffer;
    }

    cl::Context context;
    cl_mem_flags flags;
    cl::Queue queue;
};
struct DeferredAllocator : Allocator {};
struct ImmediateAllocator : Allocator {};

struct SvmAllocator {
    cl::Svm allocate(std::size_t size) const { return {context, size, flags, alignment}; }

    cl::Context context;
    cl_uint alignment;
    cl_bitfield flags;
    cl::Queue queue;
};

struct Pool {
    std::shared_ptr<Bins> bins;
};
struct MemoryPool : Pool {};
struct SvmPool : Pool {
    cl::Queue queue;
};
struct PooledBuffer : cl::Buffer {};
struct PooledSvm : SvmAllocation {};

template <class Source>
Pool pool_on(const Source& allocator, unsigned leading_bits) {
    return {std::make_shared<Bins>(
        [allocator](std::size_t size) { return allocator.allocate(size).share_core(); },
        leading_bits)};
}

// OpenCL has no empty buffers.
template <class Allocate>
nb::object buffer_or_none(nb::handle size, const Allocate& allocate) {
    nb::object buffer = nb::none();
    if (const std::size_t bytes = to_size(size, "size")) {
        allocating([&] { buffer = nb::cast(allocate(bytes)); });
    }
    return buffer;
}

template <class Allocate>
cl::Svm shared_on(const cl::Queue& queue, nb::handle size, const Allocate& allocate) {
    cl::Svm memory;
    allocating([&] { memory = allocate(to_size(size, "size")); });
    memory.free_after(queue);
    return memory;
}

void bind_allocators(nb::module_& module) {
    open_class<Allocator>(module, "AllocatorBase", "Called with a size, it gives a Buffer.")
        .def(
            "__call__",
            [](const Allocator& self, nb::handle size) {
                return buffer_or_none(size,
                                      [&](std::size_t bytes) { return self.allocate(bytes); });
            },
            "size"_a);
    open_class<DeferredAllocator, Allocator>(module, "DeferredAllocator", "Makes plain buffers.")
        .def(
            "__init__",
            [](DeferredAllocator* self, const cl::Context& context, cl_mem_flags flags) {
                new (self) DeferredAllocator{{cl::Context(context.share_core()), flags}};
            },
            "context"_a, "mem_flags"_a = CL_MEM_READ_WRITE);
    open_class<ImmediateAllocator, Allocator>(
        module, "ImmediateAllocator", "Makes buffers, and has the driver place them at once.")
        .def(
            "__init__",
            [](ImmediateAllocator* self, const CommandQueue& queue, cl_mem_flags flags) {
                new (self) ImmediateAllocator{{queue.context(), flags, own_queue(queue.use())}};
            },
            "queue"_a, "mem_flags"_a = CL_MEM_READ_WRITE);
    open_class<SvmAllocator>(module, "SVMAllocator", "Called with a size, it gives shared memory.")
        .def(
            "__init__",
            [](SvmAllocator* self, const cl::Context& context, cl_uint alignment, cl_bitfield flags,
               nb::handle queue) {
                new (self) SvmAllocator{cl::Context(context.share_core()), alignment, flags,
                                        own_queue(queue_or_none(queue))};
            },
            "context"_a, "alignment"_a = 0, "flags"_a = CL_MEM_READ_WRITE, "queue"_a = nb::none())
        .def(
            "__call__",
            [](const SvmAllocator& self, nb::handle size) {
                return SvmAllocation{shared_on(
                    self.queue, size, [&](std::size_t bytes) { return self.allocate(bytes); })};
            },
            "size"_a);
}

void bind_pool_base(nb::module_& module) {
    auto type = open_class<Pool>(module, "_Pool", "Holds freed memory for the next request.");
    type.def("free_held", [](const Pool& self) { self.bins->free_held(); })
        .def("stop_holding", [](const Pool& self) { self.bins->stop_holding(); })
        .def(
            "bin_number",
            [](const Pool& self, std::size_t size) { return self.bins->bin_of(size); }, "size"_a)
        .def(
            "alloc_size",
            [](const Pool& self, std::uint64_t bin) { return self.bins->block_size(bin); },
            "bin_nr"_a);
    for (const auto& [name, member] : {std::pair("held_blocks", &Bins::Counts::held_blocks),
                                       std::pair("active_blocks", &Bins::Counts::active_blocks),
                                       std::pair("managed_bytes", &Bins::Counts::managed_bytes),
                                       std::pair("active_bytes", &Bins::Counts::active_bytes)}) {
        type.def_prop_ro(name,
                         [count = member](const Pool& self) { return self.bins->counts().*count; });
    }
}

}  // namespace

void bind_pools(nb::module_& module) {
    bind_allocators(module);
    bind_pool_base(module);
    open_class<PooledBuffer, cl::Buffer>(module, "PooledBuffer", "It goes back to its pool.");
    open_class<PooledSvm, SvmAllocation>(module, "PooledSVM", "It goes back to its pool.");

    const auto take_buffer = [](const MemoryPool& self, nb::handle size) {
        return buffer_or_none(
            size, [&](std::size_t bytes) { return PooledBuffer{self.bins->take_buffer(bytes)}; });
    };
    open_class<MemoryPool, Pool>(module, "MemoryPool", "Holds freed buffers for the next request.")
        .def(
            "__init__",
            [](MemoryPool* self, const Allocator& allocator, unsigned leading_bits) {
                new (self) MemoryPool{pool_on(allocator, leading_bits)};
            },
            "allocator"_a, "leading_bits_in_bin_id"_a = 4)
        .def("allocate", take_buffer, "size"_a)
        .def("__call__", take_buffer, "size"_a);
    open_class<SvmPool, Pool>(module, "SVMPool", "Holds freed shared memory for the next request.")
        .def(
            "__init__",
            [](SvmPool* self, const SvmAllocator& allocator, unsigned leading_bits) {
                new (self) SvmPool{pool_on(allocator, leading_bits), allocator.queue};
            },
            "allocator"_a, "leading_bits_in_bin_id"_a = 4)
        .def(
            "__call__",
            [](const SvmPool& self, nb::handle size) {
                return PooledSvm{{shared_on(self.queue, size, [&](std::size_t bytes) {
                    return self.bins->take_svm(bytes);
                })}};
            },
            "size"_a);
}

}  // namespace frit::python
