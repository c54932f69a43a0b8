#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "array/host.hpp"
#include "cl/driver/discovery.hpp"
#include "cl/driver/disk_cache.hpp"
#include "cl/driver/pocl_cache.hpp"
#include "cl/objects/deferred_release.hpp"
#include "cl/objects/exit.hpp"
#include "devices.hpp"
#include "engine/recovery.hpp"
#include "engine/registry.hpp"
#include "ndarray/unresolved.hpp"
#include "placement/placement.hpp"
#include "runtime/profiler.hpp"
#include "support/counters.hpp"
#include "support/lock.hpp"
#include "support/settings.hpp"
#include "support/text.hpp"

namespace frit::python {
namespace {

using array::Engine;
using runtime::DeviceInfo;

// Numbers and host arrays have nothing to compute, so a function's results can be passed as they
// are. A large array on the host moves to the device, if it is free to.
std::vector<NDArray> arrays_in(const char* function, const nb::args& args) {
    std::vector<NDArray> arrays;
    for (const nb::handle each : args) {
        if (Array* array = array_object(each)) {
            Storage& storage = *array->storage;
            const bool moves =
                (storage.is_large() || places_all_on_device()) && !storage.is_shared();
            if (!storage.is_on_host() || (moves && device_is_usable() && storage.is_supported()))
                arrays.push_back(on_device(*array));
        } else if (!PyNumber_Check(each.ptr())) {
            throw TypeError(text("{}: got a {}; pass arrays, as in {}(a, b) or {}(*arrays)",
                                 function, nb::inst_name(each).c_str(), function, function));
        }
    }
    return arrays;
}

// A flush would store a deferred selection's function for all elements, chosen or not.
void flush() {
    resolve_all();
    array::flush();
}

nb::dict counter_dict(bool with_internal) {
    const Counters all = [] {
        const EngineLock lock;
        cl::sweep(true);
        return counters();
    }();
    nb::dict result;
    result["kernels_launched"] = all.kernels_launched;
    result["kernels_compiled"] = all.kernels_compiled;
    result["bytes_in_use"] = all.bytes_in_use;
    result["peak_bytes"] = all.peak_bytes;
    result["host_fallbacks"] = all.host_fallbacks;
    if (!with_internal) return result;
    result["plans_made"] = all.plans_made;
    result["programs_built"] = all.programs_built;
    result["driver_allocations"] = all.driver_allocations;
    result["bytes_moved"] = all.bytes_moved;
    result["waits"] = all.waits;
    return result;
}

void configure(const std::string& style, const std::string& fusion, int compute_units,
               std::int64_t longest_launch) {
    const EngineLock lock;
    Engine& engine = engine::current_engine();
    codegen::Target target = codegen::Target::of(engine.runtime().device());
    if (style != "auto") target.style = style == "cpu" ? codegen::Style::cpu : codegen::Style::gpu;
    if (style == "gpu") target.forced_cores = codegen::Cores::plain;
    if (style == "warps") target.forced_cores = codegen::Cores::warps;
    if (style == "earlier_warps") target.forced_cores = codegen::Cores::earlier_warps;
    if (style == "warpgroups") target.forced_cores = codegen::Cores::warpgroups;
    if (compute_units > 0) target.compute_units = compute_units;
    if (longest_launch > 0) target.longest_launch = longest_launch;
    plan::Fusion mode = plan::Fusion::automatic;
    if (fusion != "auto") mode = fusion == "always" ? plan::Fusion::always : plan::Fusion::never;
    engine.evaluator().configure(target, mode);
}

void bind_array_devices(nb::module_& module) {
    nb::class_<DeviceInfo>(module, "Device", "An OpenCL device.")
        .def_ro("index", &DeviceInfo::index)
        .def_ro("name", &DeviceInfo::name)
        .def_ro("platform", &DeviceInfo::platform)
        .def_ro("type", &DeviceInfo::type)
        .def_ro("memory", &DeviceInfo::memory)
        .def("__str__", [](const DeviceInfo& self) { return self.name; })
        .def("__repr__",
             [](const DeviceInfo& self) { return text("<Device {}>", self.describe()); });
    // For functions of the front that make arrays on a device.
    module.def("call_on", [](nb::handle device, nb::handle function, const nb::args& args) {
        const engine::DeviceScope scope(to_engine(device));
        return function(*args);
    });
    module.def(
        "has_float64",
        [](nb::handle device) {
            const engine::DeviceScope scope(to_engine(device));
            return engine::current_engine().target().has_float64;
        },
        nb::arg("device") = nb::none());
    module.def("describe", &DeviceInfo::describe);
    // By reference, so that each device is one Python object.
    module.def("devices", &runtime::devices, nb::rv_policy::reference,
               "The devices of every platform.");
    module.def("default_device", &runtime::default_device, nb::rv_policy::reference,
               "The device in use.");
}

void bind_caches(nb::module_& module) {
    module.def("cache_folders", [] {
        const auto bytes = [](const std::string& path) {
            return nb::bytes(path.data(), path.size());
        };
        return nb::make_tuple(bytes(cl::DiskCache::default_folder()),
                              bytes(cl::pocl_cache_folder()));
    });
    module.def("tidy_caches", [](bool clears) {
        const std::uint64_t capacity = clears ? 0 : cl::DiskCache::default_capacity;
        return nb::make_tuple(
            cl::DiskCache(cl::DiskCache::default_folder(), capacity).trim(),
            cl::tidy_pocl_cache(cl::pocl_cache_folder(), clears ? 0 : UINT64_MAX));
    });
    module.def("parse_bytes", [](const std::string& name, const std::string& value) {
        return parse_bytes(name, value);
    });
}

void bind_profiler(nb::module_& module) {
    nb::class_<runtime::Span>(module, "Span")
        .def_ro("name", &runtime::Span::name)
        .def_ro("device", &runtime::Span::device)
        .def_ro("is_kernel", &runtime::Span::is_kernel)
        .def_ro("start", &runtime::Span::start)
        .def_ro("duration", &runtime::Span::duration)
        .def_ro("bytes", &runtime::Span::bytes);
    nb::class_<runtime::Profile>(module, "Profile")
        .def_ro("spans", &runtime::Profile::spans)
        .def_ro("elapsed", &runtime::Profile::elapsed)
        .def_ro("device", &runtime::Profile::device)
        .def_ro("queued", &runtime::Profile::queued);
    module.def("start_profile", [] {
        const EngineLock lock;
        // So that earlier work does not count as time in the queue.
        for (Engine* engine : engine::started_engines()) engine->runtime().synchronize();
        runtime::start_profile();
    });
    module.def("stop_profile", runtime::stop_profile);
}

}  // namespace

void bind_runtime(nb::module_& module) {
    bind_array_devices(module);
    bind_caches(module);
    bind_profiler(module);
    module.def(
        "compute",
        [](const nb::args& arrays) {
            const DeviceCall call;
            array::compute(arrays_in("compute", arrays));
        },
        "Start computing these arrays, without waiting.");
    engine::on_memory_shortage([] {
        if (!Py_IsInitialized() || !PyGILState_Check() || unresolved_count == 0) return false;
        resolve_all();
        return true;
    });
    module.def("synchronize", array::synchronize, "Wait for all that was started.");
    module.def("flush", flush,
               "Compute every live array, but for those that are cheap to recompute, and wait.");
    module.def(
        "explain",
        [](const nb::args& arrays, bool source) {
            const DeviceCall call;
            return array::explain(arrays_in("explain", arrays), source);
        },
        nb::arg("arrays"), nb::arg("source") = false,
        "The kernels that computing these arrays would run, and with `source` their code.");
    module.def(
        "stats", [] { return counter_dict(false); },
        "Counters of launches, builds, memory and fallbacks.");
    module.def("reset_stats", reset_stats,
               "Zero the counters; `peak_bytes` restarts from `bytes_in_use`.");
    module.def("count_fallback", [] {
        const EngineLock lock;
        ++counters().host_fallbacks;
    });
    module.def("set_spare_cpu_driver",
               [](const nb::bytes& library) { cl::set_spare_cpu_driver(library.c_str()); });
    module.def("finish", cl::finish_before_exit);

    // For tests.
    module.def("all_counters", [] { return counter_dict(true); });
    module.def("configure", configure, nb::arg("style") = "auto", nb::arg("fusion") = "auto",
               nb::arg("compute_units") = 0, nb::arg("longest_launch") = 0);
    module.def("pending_count", [] {
        const EngineLock lock;
        return engine::current_engine().graph().pending_count();
    });
}

}  // namespace frit::python
