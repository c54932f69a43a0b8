#include "cl/building/options.hpp"
#include "front.hpp"
#include "opencl/host.hpp"
#include "opencl/queries.hpp"
#include "support/settings.hpp"
#include "support/text.hpp"

namespace frit::python {
namespace {

using cl::Program;

bool is_on(const char* name) {
    const std::string value = lowercase(setting(name).value_or("0"));
    return value != "0" && value != "n" && value != "no" && value != "f" && value != "false" &&
           value != "off";
}

cl::BuildOptions to_options(nb::handle options, nb::handle devices) {
    std::vector<std::string> parts;
    if (nb::isinstance<nb::str>(options) || nb::isinstance<nb::bytes>(options)) {
        parts.push_back(to_bytes(options));
    } else if (!options.is_none()) {
        for (const nb::handle part : options) parts.push_back(to_bytes(part));
    }
    return {join(parts, " "), to_devices(devices)};
}

cl::BuildOptions with_settings(cl::BuildOptions how) {
    if (const auto more = setting("PYOPENCL_BUILD_OPTIONS")) {
        how.options += (how.options.empty() ? "" : " ") + *more;
    }
    if (is_on("PYOPENCL_NO_CACHE")) how.cache_folder = "";
    return how;
}

void report_log(const Program& program) {
    const std::string log = program.log();
    if (log.empty()) return;
    warn(front::compiler_warning.get(),
         is_on("PYOPENCL_COMPILER_OUTPUT")
             ? "the compiler said, " + log
             : "Non-empty compiler output; set PYOPENCL_COMPILER_OUTPUT=1 to see it");
}

nb::object build(nb::object self, nb::handle options, nb::handle devices, nb::handle cache_dir) {
    cl::BuildOptions how = to_options(options, devices);
    if (!cache_dir.is_none()) how.cache_folder = to_bytes(cache_dir);
    report_log(nb::cast<const Program&>(self).build(with_settings(how)));
    return self;
}

nb::object compile(nb::object self, nb::handle options, nb::handle devices, nb::handle headers) {
    std::vector<std::pair<std::string, Program>> named;
    for (const nb::handle pair : headers.is_none() ? nb::tuple() : nb::tuple(headers)) {
        const nb::object header = pair[1];
        if (!instance<Program>(header)) throw_wrong_type("headers", "names with programs", header);
        named.emplace_back(to_bytes(pair[0]), *instance<Program>(header));
    }
    report_log(
        nb::cast<const Program&>(self).compile(with_settings(to_options(options, devices)), named));
    return self;
}

cl::Kernel kernel_named(const Program& self, const char* name) {
    const std::string_view wanted = name;
    if (wanted.starts_with("__") && wanted.ends_with("__")) throw nb::attribute_error(name);
    try {
        return {self, wanted};
    } catch (const cl::Error& error) {
        if (error.status() != CL_INVALID_KERNEL_NAME &&
            error.status() != CL_INVALID_PROGRAM_EXECUTABLE)
            throw;
        throw nb::attribute_error(error.what());
    }
}

// Before it calls `__getattr__`, Python 3.11 builds an exception that costs as much as a launch.
void speed_up_kernel_lookup([[maybe_unused]] nb::handle type) {
#if PY_VERSION_HEX < 0x030C0000
    reinterpret_cast<PyTypeObject*>(type.ptr())->tp_getattro = [](PyObject* self, PyObject* name) {
        PyObject* found = _PyObject_GenericGetAttrWithDict(self, name, nullptr, 1);
        if (found || PyErr_Occurred()) return found;
        static PyObject* const method = PyUnicode_InternFromString("__getattr__");
        return PyObject_CallMethodOneArg(self, method, name);
    };
#endif
}

nb::object program_answer(nb::handle self, const Constants& queries, cl_uint name) {
    if (name != CL_PROGRAM_BINARIES)
        return answer_of<Program, CL_PROGRAM_CONTEXT>(self, queries, name);
    nb::list all;
    for (const std::string& binary : nb::cast<const Program&>(self).binaries()) {
        all.append(nb::bytes(binary.data(), binary.size()));
    }
    return all;
}

void init_from_source(Program* self, const cl::Context& context, nb::handle source) {
    if (!nb::isinstance<nb::str>(source) && !PyObject_CheckBuffer(source.ptr())) {
        throw_wrong_type("Program", "the source as text or bytes", source);
    }
    new (self) Program(context, to_bytes(source));
}

void init_from_binaries(Program* self, const cl::Context& context, nb::handle devices,
                        nb::handle binaries) {
    std::vector<std::string> all;
    for (const nb::handle binary : binaries) {
        if (!PyObject_CheckBuffer(binary.ptr()))
            throw_wrong_type("binaries", "a list of bytes", binary);
        all.push_back(to_bytes(binary));
    }
    new (self) Program(context, to_devices(devices), all);
}

}  // namespace

std::string build_options(nb::handle options) {
    return with_settings(to_options(options, Py_None)).options;
}

void bind_programs(nb::module_& module) {
    module.def("_set_header_folder",
               [](nb::handle folder) { cl::header_folder() = to_bytes(folder); });
    auto type =
        open_class<Program>(module, "Program", "Kernels, which are its attributes once built.");
    type.def("__init__", init_from_source, "context"_a, "src"_a)
        .def("__init__", init_from_binaries, "context"_a, "devices"_a, "binaries"_a)
        .def("build", build, "options"_a = nb::none(), "devices"_a = nb::none(),
             "cache_dir"_a = nb::none())
        .def("compile", compile, "options"_a = nb::none(), "devices"_a = nb::none(),
             "headers"_a = nb::none())
        .def(
            "get_build_info",
            [](const Program& self, const cl::Device& device, cl_uint name) {
                return to_python(query_class("program_build_info"), name,
                                 self.build_info(device, name));
            },
            "device"_a, "param"_a)
        .def("all_kernels",
             [](const Program& self) {
                 nb::list all;
                 for (const std::string& name : self.kernel_names())
                     all.append(cl::Kernel(self, name));
                 return all;
             })
        .def(
            "set_specialization_constant",
            [](const Program& self, cl_uint id, nb::handle value) {
                self.set_specialization_constant(id, host_memory(value, "buffer"));
            },
            "spec_id"_a, "buffer"_a)
        .def("__getattr__", kernel_named);
    define_queries(type, "get_info", "program_info", program_answer);
    define_identity<Program>(type, [](void* raw, bool retain) {
        return nb::cast(Program::adopt(static_cast<cl_program>(raw), retain));
    });
    define_release<Program>(type);
    speed_up_kernel_lookup(type);

    module.def(
        "link_program",
        [](const cl::Context& context, nb::handle programs, nb::handle options,
           nb::handle devices) {
            return Program::link(context,
                                 list_of<Program>(programs, "programs", "a list of programs"),
                                 to_options(options, devices));
        },
        "context"_a, "programs"_a, "options"_a = nb::none(), "devices"_a = nb::none());
    module.def(
        "create_program_with_built_in_kernels",
        [](const cl::Context& context, nb::handle devices, nb::handle names) {
            const bool joined = nb::isinstance<nb::str>(names);
            return Program::built_in(context,
                                     devices.is_none() ? context.devices() : to_devices(devices),
                                     to_bytes(joined ? names : nb::str(";").attr("join")(names)));
        },
        "context"_a, "devices"_a.none(), "kernel_names"_a);
}

}  // namespace frit::python
