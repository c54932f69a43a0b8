#include "cl/building/program_core.hpp"
#include "cl/driver/sizes.hpp"
#include "convert.hpp"
#include "front.hpp"
#include "opencl/arguments.hpp"
#include "opencl/host.hpp"
#include "opencl/queries.hpp"
#include "support/lock.hpp"
#include "support/text.hpp"

namespace frit::python {
namespace {

using cl::Kernel;

cl::Range to_range(nb::handle global, nb::handle local, nb::handle offset, nb::handle in_groups) {
    cl::Range range{to_sizes(global, "the global size"), to_sizes(local, "the local size"),
                    to_sizes(offset, "the global offset")};
    if (range.local.empty() || !is_true(in_groups)) return range;
    cl::Range items{.offset = range.offset};
    for (unsigned axis = 0; axis < std::max(range.global.size(), range.local.size()); ++axis) {
        items.local.push_back(range.local.padded(1)[axis]);
        items.global.push_back(cl::capped_product(range.global.padded(1)[axis], items.local[axis]));
    }
    return items;
}

/// The arguments of `Kernel.__call__` that are not the kernel's own.
struct Call {
    enum Slot : std::uint8_t { queue, global, local, offset, wait_for, in_groups, allow_empty };
    static constexpr std::array names{
        "queue",    "global_size", "local_size",         "global_offset",
        "wait_for", "g_times_l",   "allow_empty_ndrange"};
    static constexpr Py_ssize_t positional = 3;

    Call(PyObject* args, PyObject* kwargs) {
        for (Py_ssize_t i = 0; i < std::min(PyTuple_GET_SIZE(args), positional); ++i) {
            values[i] = PyTuple_GET_ITEM(args, i);
        }
        PyObject* key = nullptr;
        PyObject* value = nullptr;
        for (Py_ssize_t at = 0; kwargs && PyDict_Next(kwargs, &at, &key, &value);) {
            const auto* name = std::find_if(names.begin(), names.end(), [&](const char* each) {
                return PyUnicode_CompareWithASCIIString(key, each) == 0;
            });
            if (name == names.end() || values[name - names.begin()]) {
                throw TypeError(
                    text("a kernel's call cannot use the keyword {}", nb::repr(key).c_str()));
            }
            values[name - names.begin()] = value;
        }
        if (!values[queue] || !values[global] || !values[local]) {
            throw TypeError(
                "call a kernel with a queue, the global size, the local size or None, "
                "and then its arguments");
        }
    }

    nb::handle operator[](Slot slot) const { return values[slot] ? values[slot] : Py_None; }

    std::array<PyObject*, names.size()> values{};
};

// A slot, since a launch is little more than this call.
PyObject* call_kernel(PyObject* self, PyObject* args, PyObject* kwargs) {
    return guarded([&] {
        const Kernel* kernel = instance<Kernel>(self);
        if (!kernel) throw TypeError("the kernel was never initialised");
        const Call call(args, kwargs);
        const auto* queue = instance<CommandQueue>(call[Call::queue]);
        if (!queue)
            throw_wrong_type(kernel->name() + "(): the first argument", "a CommandQueue",
                             call[Call::queue]);
        const cl::Range range = to_range(call[Call::global], call[Call::local], call[Call::offset],
                                         call[Call::in_groups]);
        const DeviceCall with_arrays;
        cl::Event done = kernel->launch(queue->use(), range, to_arguments(args, Call::positional),
                                        to_wait_list(call[Call::wait_for]));
        with_arrays.finish();
        return wrap_event(std::move(done));
    });
}

cl::Event launch_as_set(const Kernel& kernel, const CommandQueue& queue, const cl::Range& range,
                        nb::handle wait_for) {
    const DeviceCall with_arrays;
    cl::Event done = kernel.launch(queue.use(), range, to_wait_list(wait_for));
    with_arrays.finish();
    return done;
}

void declare_types(const Kernel& self, nb::handle dtypes) {
    std::vector<std::optional<cl::NumberType>> types;
    for (const nb::handle dtype : dtypes) types.push_back(to_number_type(dtype));
    const EngineLock lock;
    if (types.size() != self.core().bound.size()) {
        throw cl::ArgumentError(CL_INVALID_KERNEL_ARGS,
                                text("{}() has {} parameters, and got {} dtypes", self.name(),
                                     self.core().bound.size(), types.size()));
    }
    self.core().declared = std::move(types);
}

nb::object kernel_answer(nb::handle self, const Constants& queries, cl_uint name) {
    if (name == CL_KERNEL_PROGRAM) return nb::cast(nb::cast<const Kernel&>(self).program());
    return answer_of<Kernel, CL_KERNEL_CONTEXT>(self, queries, name);
}

void define_further_queries(nb::class_<Kernel>& type) {
    type.def(
            "get_work_group_info",
            [](const Kernel& self, cl_uint name, const cl::Device& device) {
                return to_python(query_class("kernel_work_group_info"), name,
                                 self.work_group_info(device, name));
            },
            "param"_a, "device"_a)
        .def(
            "get_arg_info",
            [](const Kernel& self, cl_uint index, cl_uint name) {
                return to_python(query_class("kernel_arg_info"), name,
                                 self.argument_info(index, name));
            },
            "arg_index"_a, "param"_a)
        .def(
            "get_sub_group_info",
            [](const Kernel& self, const cl::Device& device, cl_uint name, nb::handle input) {
                return to_python(query_class("kernel_sub_group_info"), name,
                                 self.sub_group_info(device, name, to_sizes(input, "input_value")));
            },
            "device"_a, "param"_a, "input_value"_a = nb::none());
}

// PyOpenCL's private methods, which the launch code that loopy generates calls. Each takes one flat
// tuple of indices and values.
void define_private_setters(nb::class_<Kernel>& type) {
    for (const char* name : {"_set_arg_multi", "_set_arg_buf_multi"}) {
        type.def(name, [](const Kernel& self, const nb::tuple& pairs) {
            for (std::size_t at = 0; at < pairs.size(); at += 2)
                self.set_argument(nb::cast<cl_uint>(pairs[at]), to_argument(pairs[at + 1]));
        });
    }
    // Between an index and its value stands the code of the value's type.
    type.def("_set_arg_buf_pack_multi", [](const Kernel& self, const nb::tuple& triples) {
        for (std::size_t at = 0; at < triples.size(); at += 3) {
            const nb::object sized =
                numpy().attr("dtype")(triples[at + 1]).attr("type")(triples[at + 2]);
            self.set_argument(nb::cast<cl_uint>(triples[at]), to_argument(sized));
        }
    });
}

}  // namespace

void bind_kernels(nb::module_& module) {
    open_class<cl::LocalMemory>(module, "LocalMemory", "The argument for a `__local` pointer.")
        .def(nb::init<std::size_t>(), "size"_a)
        .def_ro("size", &cl::LocalMemory::size);

    static const PyType_Slot slots[] = {{Py_tp_call, reinterpret_cast<void*>(call_kernel)}, {}};
    auto type = open_class<Kernel>(
        module, "Kernel", "Launch it as `kernel(queue, global_size, local_size, *arguments)`.",
        nb::type_slots(slots));
    type.def(nb::init<const cl::Program&, const char*>(), "program"_a, "name"_a)
        .def("clone", &Kernel::clone)
        .def(
            "set_arg",
            [](const Kernel& self, cl_uint index, nb::handle value) {
                self.set_argument(index, to_argument(value));
            },
            "index"_a, "arg"_a.none())
        .def("set_args",
             [](const Kernel& self, const nb::args& values) {
                 self.set_arguments(to_arguments(values.ptr(), 0));
             })
        .def("set_scalar_arg_dtypes", declare_types, "arg_dtypes"_a)
        .def("capture_call", [](nb::handle self, const nb::args& args, const nb::kwargs& kwargs) {
            front::capture_call(self, *args, **kwargs);
        });
    define_private_setters(type);
    define_further_queries(type);
    define_queries(type, "get_info", "kernel_info", kernel_answer);
    define_identity<Kernel>(type, [](void* raw, bool retain) {
        return nb::cast(Kernel::adopt(static_cast<cl_kernel>(raw), retain));
    });
    define_release<Kernel>(type);

    module.def(
        "enqueue_nd_range_kernel",
        [](const CommandQueue& queue, const Kernel& kernel, nb::handle global, nb::handle local,
           nb::handle offset, nb::handle wait_for, nb::handle in_groups,
           nb::handle /*allow_empty*/) {
            return launch_as_set(kernel, queue, to_range(global, local, offset, in_groups),
                                 wait_for);
        },
        "queue"_a, "kernel"_a, "global_work_size"_a, "local_work_size"_a.none(),
        "global_work_offset"_a = nb::none(), "wait_for"_a = nb::none(), "g_times_l"_a = false,
        "allow_empty_ndrange"_a = false);
    module.def(
        "enqueue_task",
        [](const CommandQueue& queue, const Kernel& kernel, nb::handle wait_for) {
            return launch_as_set(kernel, queue, {{1}, {1}}, wait_for);
        },
        "queue"_a, "kernel"_a, "wait_for"_a = nb::none(), "Launch one work-item.");
}

}  // namespace frit::python
