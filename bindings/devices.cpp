#include "devices.hpp"

namespace frit::python {
namespace {

array::Engine* engine_in(nb::handle object, int depth) {
    if (const NDArray* array = array_in(object)) return &array->engine();
    if (depth == 0 || !(PyList_Check(object.ptr()) || PyTuple_Check(object.ptr()))) return nullptr;
    for (const nb::handle item : object) {
        if (array::Engine* found = engine_in(item, depth - 1)) return found;
        if (PyFloat_CheckExact(item.ptr()) && depth == 1) break;  // a long list of numbers
    }
    return nullptr;
}

}  // namespace

array::Engine* to_engine(nb::handle device) {
    if (device.is_none()) return nullptr;
    if (nb::isinstance<runtime::DeviceInfo>(device)) {
        return &array::Engine::on(nb::cast<const runtime::DeviceInfo&>(device));
    }
    try {
        return &array::Engine::on(
            runtime::choose_device(runtime::devices(), nb::str(device).c_str()));
    } catch (const DeviceError& error) {
        throw ValueError(error.what());
    }
}

array::Engine* engine_among(nb::handle args, nb::handle kwargs) {
    if (array::Engine* found = engine_in(args, 2)) return found;
    for (const auto& [key, value] : nb::borrow<nb::dict>(kwargs)) {
        if (array::Engine* found = engine_in(value, 1)) return found;
    }
    return nullptr;
}

nb::object device_of(const NDArray& array) {
    for (const runtime::DeviceInfo& info : runtime::devices()) {
        if (info.device == array.engine().runtime().device())
            return nb::cast(info, nb::rv_policy::reference);
    }
    return nb::none();
}

}  // namespace frit::python
