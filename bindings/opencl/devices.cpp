#include "cl/objects/cores.hpp"
#include "opencl/queries.hpp"
#include "support/text.hpp"

namespace frit::python {
namespace {

using cl::Context;
using cl::Device;
using cl::Platform;

std::vector<Device> devices_of_type(cl_device_type type, const std::optional<Platform>& platform) {
    if (!platform && type == CL_DEVICE_TYPE_DEFAULT) return {cl::default_device()};
    for (const Platform& each : platform ? std::vector{*platform} : cl::platforms()) {
        if (std::vector<Device> found = each.devices(type); !found.empty()) return found;
    }
    throw cl::Error(CL_DEVICE_NOT_FOUND, "clCreateContextFromType",
                    text("there is no device of type {:#x}", type));
}

void init_context(Context* self, nb::handle devices, nb::handle properties, nb::handle dev_type,
                  nb::handle cache_dir) {
    std::vector<cl_context_properties> flat;
    std::optional<Platform> platform;
    for (const nb::handle pair : properties.is_none() ? nb::tuple() : nb::tuple(properties)) {
        if (nb::len(pair) != 2) throw_wrong_type("properties", "pairs of a key and a value", pair);
        const nb::object value = pair[1];
        flat.push_back(static_cast<cl_context_properties>(to_size(pair[0], "properties")));
        if (flat.back() != CL_CONTEXT_PLATFORM) {
            flat.push_back(static_cast<cl_context_properties>(to_size(value, "properties")));
            continue;
        }
        if (!instance<Platform>(value)) throw_wrong_type("PLATFORM", "a Platform", value);
        platform = *instance<Platform>(value);
        flat.push_back(reinterpret_cast<cl_context_properties>(platform->get()));
    }
    if (!devices.is_none() && !dev_type.is_none()) {
        throw cl::Error(CL_INVALID_VALUE, "Context", "give devices or dev_type, not both");
    }
    const cl_device_type type =
        dev_type.is_none() ? CL_DEVICE_TYPE_DEFAULT : to_size(dev_type, "dev_type");
    new (self) Context(devices.is_none() ? devices_of_type(type, platform) : to_devices(devices),
                       flat, cache_dir.is_none() ? "" : to_bytes(cache_dir));
}

nb::str describe_context(const Context& self) {
    if (self.released()) return nb::str("<frit.cl.Context, released>");
    std::vector<std::string> names;
    for (const Device& device : self.devices()) names.push_back(device.name());
    return to_str(text("<frit.cl.Context at {:#x} on {}>", self.hash(), join(names, ", ")));
}

nb::tuple model_identifier(nb::handle device) {
    return nb::make_tuple("v1", device.attr("vendor"), device.attr("vendor_id"),
                          device.attr("name"), device.attr("version"));
}

void bind_platform(nb::module_& module) {
    auto type = open_class<Platform>(module, "Platform", "An OpenCL driver.");
    type.def(
            "get_devices",
            [](const Platform& self, cl_device_type kind) { return to_list(self.devices(kind)); },
            "device_type"_a = CL_DEVICE_TYPE_ALL)
        .def("_get_cl_version", [](const Platform& self) { return version_tuple(self.version()); })
        .def("__repr__", [](const Platform& self) {
            return to_str(
                text("<frit.cl.Platform '{}' at {}>", self.name(), static_cast<void*>(self.get())));
        });
    define_queries(type, "get_info", "platform_info", answer_of<Platform>);
    define_identity<Platform>(
        type, [](void* raw, bool) { return nb::cast(Platform(static_cast<cl_platform_id>(raw))); });
    module.def("get_platforms", [] {
        if (!cl::platforms().empty()) return to_list(cl::platforms());
        throw cl::Error(CL_PLATFORM_NOT_FOUND_KHR, "clGetPlatformIDs",
                        "install an OpenCL driver; `frit devices` says how");
    });
    module.def("unload_platform_compiler", &Platform::unload_compiler, "platform"_a);
}

void bind_device(nb::module_& module) {
    auto type = open_class<Device>(module, "Device", "An OpenCL device or sub-device.");
    type.def(
            "create_sub_devices",
            [](const Device& self, nb::handle properties) {
                const std::vector<cl_ulong> given = to_properties(properties);
                return to_list(self.partition({given.begin(), given.end()}));
            },
            "properties"_a)
        .def("device_and_host_timer",
             [](const Device& self) {
                 const auto [device, host] = self.timers();
                 return nb::make_tuple(device, host);
             })
        .def("host_timer", &Device::host_timer)
        .def_prop_ro("hashable_model_and_version_identifier", model_identifier)
        .def_prop_ro("persistent_unique_id",
                     [](nb::handle self) {
                         warn(PyExc_DeprecationWarning,
                              "use Device.hashable_model_and_version_identifier");
                         return model_identifier(self);
                     })
        .def("_get_cl_version",
             [](const Device& self) { return version_tuple(self.platform().version()); })
        .def("__repr__", [](const Device& self) {
            return to_str(text("<frit.cl.Device '{}' on '{}' at {}>", self.name(),
                               self.platform().name(), static_cast<void*>(self.get())));
        });
    define_queries(type, "get_info", "device_info", answer_of<Device>);
    define_identity<Device>(type, [](void* raw, bool retain) {
        return nb::cast(Device(static_cast<cl_device_id>(raw), retain));
    });
    module.def("_default_device", cl::default_device);

    nb::class_<Topology>(module, "DeviceTopologyAmd")
        .def(
            "__init__",
            [](Topology* self, cl_uchar bus, cl_uchar device, cl_uchar function) {
                new (self) Topology{.bus = bus, .device = device, .function = function};
            },
            "bus"_a = 0, "device"_a = 0, "function"_a = 0)
        .def_rw("type", &Topology::type)
        .def_rw("bus", &Topology::bus)
        .def_rw("device", &Topology::device)
        .def_rw("function", &Topology::function);
}

void bind_context(nb::module_& module) {
    auto type = open_class<Context>(module, "Context", "Devices that share memory and programs.");
    type.def("__init__", init_context, "devices"_a = nb::none(), "properties"_a = nb::none(),
             "dev_type"_a = nb::none(), "cache_dir"_a = nb::none())
        .def_prop_ro("cache_dir",
                     [](const Context& self) -> nb::object {
                         const std::string& folder = self.core().cache_folder;
                         return folder.empty() ? nb::none() : nb::object(to_str(folder));
                     })
        .def(
            "set_default_device_command_queue",
            [](const Context& self, const Device& device, const CommandQueue& queue) {
                if (queue.context() != self || queue.device() != device) {
                    throw cl::Error(CL_INVALID_COMMAND_QUEUE, "clSetDefaultDeviceCommandQueue",
                                    "the queue is of another context or device");
                }
                queue.use().make_device_default();
            },
            "dev"_a, "queue"_a)
        .def("_get_cl_version",
             [](const Context& self) { return version_tuple(self.core().version); })
        .def("__repr__", describe_context);
    define_queries(type, "get_info", "context_info", answer_of<Context>);
    define_identity<Context>(type, [](void* raw, bool retain) {
        return nb::cast(Context::adopt(static_cast<cl_context>(raw), retain));
    });
    define_release<Context>(type);
}

}  // namespace

void bind_devices(nb::module_& module) {
    bind_platform(module);
    bind_device(module);
    bind_context(module);
}

}  // namespace frit::python
