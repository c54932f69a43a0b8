#include "devices.hpp"

#include <algorithm>

#include "engine/registry.hpp"
#include "placement/placement.hpp"

namespace frit::python {
namespace {

array::Engine* engine_in(nb::handle object, int depth) {
    if (const Array* array = array_object(object))
        return array->storage->cell() ? &array->storage->cell()->engine() : nullptr;
    if (depth == 0 || !(PyList_Check(object.ptr()) || PyTuple_Check(object.ptr()))) return nullptr;
    for (const nb::handle item : object) {
        if (array::Engine* found = engine_in(item, depth - 1)) return found;
        if (PyFloat_CheckExact(item.ptr()) && depth == 1) break;  // a long list of numbers
    }
    return nullptr;
}

}  // namespace

bool is_device(nb::handle object) { return nb::isinstance<runtime::DeviceInfo>(object); }

array::Engine* to_engine(nb::handle device) {
    if (device.is_none()) return nullptr;
    if (is_device(device)) {
        return &engine::engine_for(nb::cast<const runtime::DeviceInfo&>(device));
    }
    try {
        return &engine::engine_for(
            runtime::choose_device(runtime::devices(), nb::str(device).c_str()));
    } catch (const DeviceError& error) {
        throw ValueError(error.what());
    }
}

array::Engine* named_engine(nb::handle device, Caller caller) {
    if (!device || device.is_none()) return nullptr;
    // NumPy's one device has that name, so in a program for NumPy it asks for nothing.
    if (device.equal(nb::str("cpu"))) {
        const bool is_opencl =
            !stands_in_for_numpy() && caller != Caller::duck && caller != Caller::library &&
            device_is_usable() &&
            std::ranges::count(runtime::devices(), "cpu", &runtime::DeviceInfo::type) > 0;
        return is_opencl ? to_engine(device) : nullptr;
    }
    const bool is_default =
        is_device(device) &&
        nb::cast<const runtime::DeviceInfo&>(device).index == runtime::default_device().index;
    return caller == Caller::duck && is_default && !places_all_on_device() ? nullptr
                                                                           : to_engine(device);
}

array::Engine* engine_among(nb::handle args) { return engine_in(args, 2); }

nb::object device_of(const Array& array) {
    const NDArray* cell = array.storage->cell();
    if (array.numpy() && !device_is_usable()) return nb::str("cpu");
    if (!cell) return nb::cast(runtime::default_device(), nb::rv_policy::reference);
    for (const runtime::DeviceInfo& info : runtime::devices()) {
        if (info.device == cell->engine().runtime().device())
            return nb::cast(info, nb::rv_policy::reference);
    }
    return nb::none();
}

}  // namespace frit::python
