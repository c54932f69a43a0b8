#include "devices.hpp"
#include "engine/registry.hpp"
#include "front.hpp"
#include "support/lock.hpp"

namespace frit::python {
namespace {

using runtime::DeviceInfo;

runtime::Pool& current_pool() { return engine::current_engine().runtime().pool(); }

// What CuPy's arrays and devices have beyond NumPy's.
void bind_members(const nb::module_& core) {
    for (const auto& [name, entry] :
         {std::pair("get", &front::cupy_get), std::pair("set", &front::cupy_set),
          std::pair("reduced_view", &front::cupy_reduced_view)}) {
        define_method(
            core.attr("ArrayBase"), name,
            [method = entry](nb::handle self, const nb::args& args, const nb::kwargs& kwargs) {
                return (*method)(self, *args, **kwargs);
            });
    }
    auto device = nb::borrow<nb::class_<DeviceInfo>>(core.attr("Device"));
    const auto as_cupys = [](nb::handle self) { return front::cupy_device_class(self); };
    for (const char* name : {"__enter__", "__exit__", "use", "synchronize"}) {
        device.def(name, [=](nb::handle self, const nb::args& args) {
            return as_cupys(self).attr(name)(*args);
        });
    }
    for (const char* name : {"id", "mem_info", "compute_capability"}) {
        device.def_prop_ro(name,
                           [=](nb::handle self) { return nb::object(as_cupys(self).attr(name)); });
    }
}

void bind_cupy_memory(nb::module_& module) {
    module.def("pool_state", [] {
        const auto [idle, limit] = [] {
            const EngineLock lock;
            return std::pair(current_pool().idle_bytes(), current_pool().budget().limit());
        }();
        return nb::make_tuple(idle, limit);
    });
    module.def("idle_buffers", [] {
        const EngineLock lock;
        return current_pool().idle_count();
    });
    // It frees the idle buffers too.
    module.def("set_pool_limit", [](std::uint64_t bytes) {
        const EngineLock lock;
        current_pool().budget().set_limit(bytes);
    });
}

}  // namespace

void bind_cupy(nb::module_& core) {
    nb::module_ module = core.def_submodule("cupy", "What is behind frit.cupy.");
    bind_cupy_kernels(module);
    bind_members(core);
    bind_cupy_memory(module);
    module.def("use_device", [](const DeviceInfo& device) {
        thread_local std::optional<engine::DeviceScope> chosen;
        chosen.emplace(&engine::engine_for(device));
    });
    module.def("compute_units", [](const DeviceInfo& device) { return device.compute_units; });
}

}  // namespace frit::python
