#include <nanobind/stl/string.h>

#include "array/elementwise.hpp"
#include "array/engine.hpp"
#include "array/shapes.hpp"
#include "array/views.hpp"
#include "autograd/backward.hpp"
#include "autograd/leaves.hpp"
#include "bindings.hpp"
#include "convert.hpp"
#include "opencl/host.hpp"
#include "support/text.hpp"

namespace frit::python {
namespace {

std::optional<NDArray> beside(const NDArray& array, nb::handle object) {
    const array::Engine::Scope scope(&array.engine());
    return to_optional_array(object);
}

bool& parameter_mark(nb::handle array) { return nb::cast<Mutable&>(array).is_parameter; }

// The copy of a leaf is a leaf, so that the copy of a model trains by itself.
nb::object copy_of(nb::handle self) {
    const NDArray& array = *array_in(self);
    const bool is_leaf = autograd::is_leaf(array);
    NDArray copy = array::copy_as(is_leaf ? array.detached() : array, array.dtype());
    if (array.is_scalar()) copy = std::move(copy).as_result();
    if (is_leaf) autograd::set_requires_grad(copy, autograd::requires_grad(array));
    nb::object result = wrap(std::move(copy));
    if (!array.is_scalar()) parameter_mark(result) = parameter_mark(self);
    return result;
}

// `backward` gets a gradient or None for each result, and returns the same for each input.
nb::tuple attach(const std::string& name, nb::handle inputs, nb::handle outputs,
                 const nb::object& backward) {
    const std::vector<NDArray> given = to_arrays(inputs);
    std::vector<autograd::Link> links;
    std::vector<Dims> shapes;
    for (const NDArray& input : given) {
        links.push_back(autograd::link_to(input));
        shapes.push_back(input.shape());
    }
    std::vector<NDArray> results;
    for (const NDArray& output : to_arrays(outputs)) {
        NDArray copy = array::copy_as(output.detached(), output.dtype());
        results.push_back(output.is_scalar() ? std::move(copy).as_result() : copy);
    }
    const auto rule = [name, shapes, count = std::ssize(results), function = backward.ptr(),
                       owner = owner_of(backward)](autograd::Flow& flow) {
        nb::list gradients;
        for (int i = 0; i < count; ++i) {
            const NDArray* gradient = flow.gradient_of(i);
            gradients.append(gradient ? wrap(array::copy_as(*gradient, gradient->dtype()))
                                      : nb::none());
        }
        const nb::object returned = nb::handle(function)(gradients);
        for (int i = 0; i < std::ssize(shapes); ++i) {
            if (!flow.wants(i) || nb::object(returned[i]).is_none()) continue;
            const NDArray gradient = autograd::keep(to_array(returned[i]));
            if (!array::broadcasts_to(shapes[i], gradient.shape())) {
                throw ValueError(
                    text("{}.backward: a gradient of shape {} for an input of shape {}", name,
                         to_text(gradient.shape()), to_text(shapes[i])));
            }
            flow.give(i, gradient);
        }
    };
    autograd::attach(results, name, std::move(links), rule);
    return wrap_all(results);
}

nb::object call_with_hook(nb::handle function, const nb::object& hook, nb::handle subject) {
    release_dropped();
    const autograd::HookScope scope(
        {subject.ptr(), [call = nb::handle(hook), owner = owner_of(hook)] { call(); }});
    return function();
}

void bind_gradient_attributes(nb::class_<NDArray> base) {
    base.def_prop_rw("requires_grad", autograd::requires_grad,
                     [](NDArray& self, nb::handle wanted) {
                         autograd::set_requires_grad(self, is_true(wanted));
                     })
        .def(
            "requires_grad_",
            [](nb::object self, nb::handle wanted) {
                self.attr("requires_grad") = wanted;
                return self;
            },
            nb::arg("requires_grad") = true, "Set `requires_grad`, and return this array.")
        .def_prop_rw(
            "grad",
            [](const NDArray& self) {
                const std::optional<NDArray> gradient = autograd::grad(self);
                return gradient ? wrap(*gradient) : nb::none();
            },
            [](NDArray& self, nb::handle gradient) {
                autograd::set_grad(self, beside(self, gradient));
            },
            nb::for_setter(nb::arg("value").none()))
        .def(
            "detach", [](const NDArray& self) { return wrap(self.detached()); },
            "A view of the same elements through which no gradient flows.")
        .def(
            "backward",
            [](const NDArray& self, nb::handle gradient, nb::handle retain) {
                autograd::backward(self, beside(self, gradient), is_true(retain));
                release_dropped();
            },
            nb::arg("gradient") = nb::none(), nb::arg("retain_graph") = nb::none(),
            "Add to the `grad` of each leaf that this array depends on.")
        .def("__copy__", copy_of)
        .def("__deepcopy__", [](nb::handle self, nb::handle /*memo*/) { return copy_of(self); });
}

}  // namespace

void bind_autograd(nb::module_& module) {
    bind_gradient_attributes(nb::borrow<nb::class_<NDArray>>(module.attr("ArrayBase")));
    module.def("is_recording", array::is_recording);
    module.def("set_recording", array::set_recording);
    module.def(
        "is_recorded",
        [](nb::handle object) {
            const NDArray* array = array_in(object);
            return array && is_recorded(*array);
        },
        nb::arg().none());
    module.def("is_leaf", autograd::is_leaf);
    module.def("attach", attach);
    module.def("call_with_hook", call_with_hook);
    module.def("refuse", [](const std::string& name, nb::handle inputs, const NDArray& result) {
        const std::vector<NDArray> arrays = to_arrays(inputs);
        autograd::refuse(name, std::vector<array::Input>(arrays.begin(), arrays.end()), result);
    });
    module.def(
        "is_parameter",
        [](nb::handle object) {
            const NDArray* array = array_in(object);
            return array && !array->is_scalar() && parameter_mark(object);
        },
        nb::arg().none());
    module.def("mark_as_parameter", [](nb::handle array) { parameter_mark(array) = true; });
    // So that all who hold `array` see the other's elements, dtype and device.
    module.def("rebind", [](NDArray& array, const NDArray& other) { array = other; });
}

}  // namespace frit::python
