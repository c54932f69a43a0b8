#include <nanobind/stl/string.h>

#include "array/algebra.hpp"
#include "array/core/shapes.hpp"
#include "array/elementwise.hpp"
#include "array/function.hpp"
#include "array/views.hpp"
#include "autograd/backward.hpp"
#include "autograd/leaves.hpp"
#include "bindings.hpp"
#include "convert.hpp"
#include "engine/registry.hpp"
#include "ndarray/exposure.hpp"
#include "ndarray/function.hpp"
#include "opencl/host.hpp"
#include "support/text.hpp"

namespace frit::python {
namespace {

std::optional<NDArray> beside(const NDArray& array, nb::handle object) {
    const engine::DeviceScope scope(&array.engine());
    return to_optional_array(object);
}

// The copy of a leaf is a leaf, so that the copy of a model trains by itself.
nb::object copy_of(const Call& call) {
    const Array& original = own_array(call.values[0]);
    const NDArray array = to_array(call.values[0]);
    const bool is_leaf = autograd::is_leaf(array);
    NDArray copy = array::copy_as(is_leaf ? array.detached() : array, array.dtype());
    if (array.is_scalar()) copy = std::move(copy).as_result();
    if (is_leaf) autograd::set_requires_grad(copy, autograd::requires_grad(array));
    nb::object result = wrap(std::move(copy));
    array_object(result)->is_parameter = original.is_parameter;
    if (original.storage->lends_copies) keep_on_device(*array_object(result));
    return result;
}

// `backward` gets a gradient or None for each result, and returns the same for each input.
nb::tuple attach(const std::string& name, nb::handle inputs, nb::handle outputs,
                 const nb::object& backward) {
    const DeviceCall call(Residence::device);
    const std::vector<NDArray> given = to_arrays(inputs);
    array::Function call_on_tape(name, std::vector<array::Input>(given.begin(), given.end()));
    std::vector<Dims> shapes;
    shapes.reserve(given.size());
    for (const NDArray& input : given) shapes.push_back(input.shape());
    std::vector<NDArray> results;
    for (const NDArray& output : to_arrays(outputs)) {
        NDArray copy = array::copy_as(output.detached(), output.dtype());
        results.push_back(output.is_scalar() ? std::move(copy).as_result() : copy);
    }
    const auto rule = [name, shapes, count = std::ssize(results), function = backward.ptr(),
                       owner = owner_of(backward)](array::GradientFlow& flow) {
        nb::list gradients;
        for (int i = 0; i < count; ++i) {
            const NDArray* gradient = count == 1 ? &flow.gradient() : flow.gradient_of(i);
            gradients.append(gradient ? wrap(array::copy_as(*gradient, gradient->dtype()))
                                      : nb::none());
        }
        const nb::object returned = nb::handle(function)(gradients);
        for (int i = 0; i < std::ssize(shapes); ++i) {
            if (!flow.wants(i) || nb::object(returned[i]).is_none()) continue;
            const NDArray gradient = array::saved(to_array(returned[i]));
            if (!array::broadcasts_to(shapes[i], gradient.shape())) {
                throw ValueError(
                    text("{}.backward: a gradient of shape {} for an input of shape {}", name,
                         to_text(gradient.shape()), to_text(shapes[i])));
            }
            flow.give(i, gradient);
        }
    };
    return wrap_all(call_on_tape.returns(std::move(results), {rule}));
}

nb::object call_with_hook(nb::handle function, const nb::object& hook, nb::handle subject) {
    release_dropped();
    const array::HookScope scope(
        {subject.ptr(), [call = nb::handle(hook), owner = owner_of(hook)] { call(); }});
    return function();
}

bool requires_grad(nb::handle self) {
    const NDArray* traced = with_origin(own_array(self));
    return traced && autograd::requires_grad(*traced);
}

void set_requires_grad(nb::handle self, nb::handle wanted, CallReferences held) {
    if (is_true(wanted) == requires_grad(self)) return;
    Array& array = own_array(self);
    // A library would read an exposed array with no word of the gradient that it drops.
    if (array.is_exposed && !withdraw(array, held)) refuse_exposed("require gradients");
    gradients_are_in_use = true;
    const DeviceCall call;
    NDArray leaf = on_device(array);
    autograd::set_requires_grad(leaf, is_true(wanted));
    keep_on_device(array);
    array.device = std::move(leaf);
}

// The core holds a gradient's cell, so that must stay on the device.
nb::object gradient_of(nb::handle self) {
    const Array& array = own_array(self);
    const std::optional<NDArray> gradient =
        array.device ? autograd::grad(*array.device) : std::nullopt;
    if (!gradient) return nb::none();
    const DeviceCall call(array.storage->residence);
    nb::object result = wrap(*gradient);
    keep_on_device(*array_object(result));
    return result;
}

void set_gradient(nb::handle self, nb::handle given) {
    Array& array = own_array(self);
    if (given.is_none()) {
        if (array.device) autograd::set_grad(*array.device, std::nullopt);
        return;
    }
    const DeviceCall call;
    NDArray leaf = on_device(array);
    Array* own = array_object(given);
    if (own && !own->storage->is_shared()) keep_on_device(*own);
    const std::optional<NDArray> gradient = beside(leaf, given);
    autograd::set_grad(leaf, own && own->numpy() ? array::c_copy(*gradient) : *gradient);
    keep_on_device(array);
    array.device = std::move(leaf);
}

void run_backward(nb::handle self, nb::handle gradient, nb::handle retain) {
    const DeviceCall call(Residence::device);
    const NDArray array = on_device(own_array(self));
    autograd::backward(array, beside(array, gradient), is_true(retain));
    release_dropped();
}

void bind_gradient_attributes(nb::handle base) {
    define_attribute(base, "requires_grad", requires_grad,
                     nb::cpp_function([](nb::handle self, nb::handle wanted) {
                         set_requires_grad(self, wanted, {.as_operand = 1});
                     }));
    define_attribute(base, "grad", gradient_of,
                     nb::cpp_function(set_gradient, nb::arg(), nb::arg().none()));
    define_method(
        base, "requires_grad_",
        [](nb::handle self, nb::handle wanted) {
            set_requires_grad(self, wanted, {.owned = 1});
            return nb::borrow(self);
        },
        nb::arg("self"), nb::arg("requires_grad") = true,
        "Set `requires_grad`, and return this array.");
    define_method(base, "backward", run_backward, nb::arg("self"), nb::arg("gradient") = nb::none(),
                  nb::arg("retain_graph") = nb::none(),
                  "Add to the `grad` of each leaf that this array depends on.");
    const nb::object view =
        nb::cpp_function([](nb::handle self) { return self.attr("view")(); },
                         "A view of the same elements through which no gradient flows.");
    base.attr("detach") = make_function(Routine("ndarray.detach", view, [](const Call& call) {
        return wrap(on_device(own_array(call.values[0])).detached());
    }));
    for (const char* name : {"__copy__", "__deepcopy__"}) {
        const nb::object copy = make_function(
            Routine(text("ndarray.{}", name), nb::handle(&PyArray_Type).attr(name), copy_of));
        for (const nb::handle type : {base, nb::handle(array_types.exposed)})
            type.attr(name) = copy;
    }
}

}  // namespace

void bind_autograd(nb::module_& module) {
    bind_gradient_attributes(module.attr("ArrayBase"));
    module.def("is_recording", array::is_recording);
    module.def("set_recording", array::set_recording);
    module.def(
        "is_recorded",
        [](nb::handle object) {
            return array_object(object) && is_recorded(*array_object(object));
        },
        nb::arg().none());
    module.def("is_leaf", [](nb::handle object) {
        const NDArray* traced = with_origin(own_array(object));
        return !traced || autograd::is_leaf(*traced);
    });
    module.def("attach", attach);
    module.def("call_with_hook", call_with_hook);
    module.def("refuse", [](const std::string& name, nb::handle inputs, nb::handle result) {
        const DeviceCall call;
        const std::vector<NDArray> arrays = to_arrays(inputs);
        if (arrays.empty()) return;
        Storage& storage = *own_array(result).storage;
        storage.residence = std::max(storage.residence, Residence::device);
        const NDArray& refused = *array_in(result);
        array::Function(name, std::vector<array::Input>(arrays.begin(), arrays.end()))
            .refuses(refused);
    });
    module.def(
        "is_parameter",
        [](nb::handle object) {
            return array_object(object) && array_object(object)->is_parameter;
        },
        nb::arg().none());
    module.def("mark_as_parameter", [](nb::handle object) {
        const DeviceCall call;
        keep_on_device(own_array(object));
        own_array(object).is_parameter = true;
    });
}

}  // namespace frit::python
