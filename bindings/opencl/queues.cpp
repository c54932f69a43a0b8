#include "cl/objects/cores.hpp"
#include "opencl/host.hpp"
#include "opencl/queries.hpp"

namespace frit::python {
namespace {

void init_queue(CommandQueue* self, const cl::Context& context, const cl::Device* device,
                nb::handle properties) {
    cl_command_queue_properties bits = 0;
    std::vector<cl_ulong> more;
    if (PySequence_Check(properties.ptr())) {
        more = to_properties(properties);
    } else if (!properties.is_none()) {
        bits = to_size(properties, "properties");
    }
    new (self)
        CommandQueue(cl::Queue(context, device ? *device : context.devices()[0], bits, more));
}

void finish(const cl::Queue& queue) {
    queue.finish();
    release_dropped();
}

}  // namespace

void bind_queues(nb::module_& module) {
    auto type = open_class<CommandQueue>(module, "CommandQueue", "Commands for one device.");
    type.def("__init__", init_queue, "context"_a, "device"_a = nb::none(),
             "properties"_a = nb::none())
        .def("flush", [](const CommandQueue& self) { self.use().flush(); })
        .def("finish", [](const CommandQueue& self) { finish(self.use()); })
        .def("_get_cl_version",
             [](const CommandQueue& self) { return version_tuple(self.core().context->version); });
    define_queries(type, "get_info", "command_queue_info",
                   answer_of<CommandQueue, CL_QUEUE_CONTEXT>);
    define_identity<CommandQueue>(type, [](void* raw, bool retain) {
        return nb::cast(CommandQueue(cl::Queue::adopt(static_cast<cl_command_queue>(raw), retain)));
    });
    define_release(type, [](nb::handle self) {
        const auto& queue = nb::cast<const CommandQueue&>(self);
        queue.release();
        queue.known_engine.reset();
    });
    nb::delattr(type, "__exit__");
    type.def("__exit__", [](CommandQueue& self, const nb::args&) {
        if (!self.released()) finish(self);
        self.exited = true;
    });

    module.def(
        "enqueue_marker",
        [](const CommandQueue& queue, nb::handle wait_for) {
            return queue.use().marker(to_wait_list(wait_for));
        },
        "queue"_a, "wait_for"_a = nb::none());
    module.def(
        "enqueue_barrier",
        [](const CommandQueue& queue, nb::handle wait_for) {
            return queue.use().barrier(to_wait_list(wait_for));
        },
        "queue"_a, "wait_for"_a = nb::none());
}

}  // namespace frit::python
