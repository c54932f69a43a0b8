#include "opencl/svm.hpp"

#include "cl/objects/cores.hpp"
#include "convert.hpp"

namespace frit::python {
namespace {

using cl::Svm;

struct WrappedSvm : Svm {};
struct SvmMap : cl::Mapping {};

cl::HostMemory shared_memory(nb::handle self) { return nb::cast<const Svm&>(self).core().range; }

nb::object bytes_of(nb::handle self) {
    return array_over(self, nb::cast(shared_memory(self).size), nb::str("u1"), nb::none());
}

nb::object map(nb::handle self, const CommandQueue& queue, cl_map_flags flags,
               nb::handle is_blocking, nb::handle wait_for) {
    const cl::Mapping mapping(queue.use(), nb::cast<const Svm&>(self), flags,
                              to_wait_list(wait_for));
    nb::object result = nb::cast(SvmMap{mapping});
    result.attr("svm") = self;
    result.attr("array") = instance<WrappedSvm>(self) ? self.attr("mem") : bytes_of(self);
    result.attr("queue") = nb::find(queue);
    result.attr("event") = nb::cast(mapping.ready(), nb::rv_policy::copy);
    if (is_true(is_blocking)) wait(mapping.ready());
    return result;
}

template <cl_map_flags flags>
nb::object map_with(nb::handle self, const CommandQueue& queue, nb::handle is_blocking,
                    nb::handle wait_for) {
    return map(self, queue, flags, is_blocking, wait_for);
}

cl::Buffer as_buffer(const Svm& self, const cl::Context& context, nb::handle flags,
                     nb::handle size) {
    return {context,
            (flags.is_none() ? CL_MEM_READ_WRITE : to_size(flags, "flags")) | CL_MEM_USE_HOST_PTR,
            size.is_none() ? 0 : to_size(size, "size"), self.core().range};
}

void bind_pointer(nb::module_& module) {
    open_class<Svm>(module, "SVMPointer", "A range of shared virtual memory.",
                    exporting<shared_memory>())
        .def_prop_ro("svm_ptr",
                     [](const Svm& self) { return reinterpret_cast<std::uintptr_t>(self.get()); })
        .def_prop_ro("size", &Svm::size)
        .def_prop_ro("_queue",
                     [](const Svm& self) {
                         const auto& queue = self.core().queue;
                         return queue ? nb::cast(CommandQueue(cl::Queue(queue))) : nb::none();
                     })
        .def_prop_ro("buf",
                     [](nb::handle self) { return checked(PyMemoryView_FromObject(self.ptr())); })
        .def("map", map, "queue"_a, "flags"_a, "is_blocking"_a = true, "wait_for"_a = nb::none())
        .def("map_ro", map_with<CL_MAP_READ>, "queue"_a, "is_blocking"_a = true,
             "wait_for"_a = nb::none())
        .def("map_rw", map_with < CL_MAP_READ | CL_MAP_WRITE >, "queue"_a, "is_blocking"_a = true,
             "wait_for"_a = nb::none())
        .def("as_buffer", as_buffer, "ctx"_a, "flags"_a = nb::none(), "size"_a = nb::none());
    open_class<SvmMap, cl::Mapping>(module, "SVMMap", "Shared memory, mapped while in `with`.")
        .def("__enter__", [](nb::handle self) -> nb::object { return self.attr("array"); });
    open_class<WrappedSvm, Svm>(module, "SVM", "Marks an array as lying in shared virtual memory.")
        .def(
            "__init__",
            [](nb::pointer_and_handle<WrappedSvm> self, nb::handle memory) {
                new (self.p) WrappedSvm{Svm(host_memory(memory, "SVM"))};
                self.h.attr("mem") = memory;
            },
            "mem"_a);
}

void bind_allocation(nb::module_& module) {
    auto type =
        open_class<SvmAllocation, Svm>(module, "SVMAllocation", "New shared virtual memory.");
    type.def(
            "__init__",
            [](SvmAllocation* self, const cl::Context& context, nb::handle size, cl_uint alignment,
               cl_bitfield flags, nb::handle queue) {
                Svm memory;
                allocating([&] { memory = Svm(context, to_size(size, "size"), flags, alignment); });
                memory.free_after(queue_or_none(queue));
                new (self) SvmAllocation{memory};
            },
            "context"_a, "size"_a, "alignment"_a, "flags"_a, "queue"_a = nb::none())
        .def(
            "enqueue_release",
            [](const SvmAllocation& self, nb::handle queue, nb::handle wait_for) {
                return self.release_after(queue_or_none(queue), to_wait_list(wait_for));
            },
            "queue"_a = nb::none(), "wait_for"_a = nb::none())
        .def(
            "bind_to_queue",
            [](const SvmAllocation& self, const CommandQueue& queue) {
                self.free_after(queue.use());
            },
            "queue"_a)
        .def("unbind_from_queue", [](const SvmAllocation& self) { self.free_after({}); })
        .def("_as_array", [](nb::handle self, nb::handle shape, nb::handle dtype,
                             nb::handle order) { return array_over(self, shape, dtype, order); });
    define_release<Svm>(type);
}

}  // namespace

void bind_svm(nb::module_& module) {
    bind_pointer(module);
    bind_allocation(module);
    module.def(
        "enqueue_svm_migrate_mem",
        [](const CommandQueue& queue, nb::handle ranges, cl_mem_migration_flags flags,
           nb::handle wait_for) {
            return cl::migrate(queue.use(), list_of<Svm>(ranges, "svms", "a list of SVM pointers"),
                               flags, to_wait_list(wait_for));
        },
        "queue"_a, "svms"_a, "flags"_a, "wait_for"_a = nb::none());
}

}  // namespace frit::python
