#include <utility>

#include "autograd/leaves.hpp"
#include "bindings.hpp"
#include "convert.hpp"
#include "devices.hpp"
#include "engine/registry.hpp"
#include "nn/activations.hpp"
#include "nn/attention.hpp"
#include "nn/convolution.hpp"
#include "nn/layers.hpp"
#include "nn/losses.hpp"
#include "nn/normalisation.hpp"
#include "nn/optimisers.hpp"
#include "nn/pooling.hpp"
#include "support/text.hpp"

namespace frit::python {
namespace {

using std::int64_t;

double to_real(nb::handle object) {
    const double value = PyFloat_AsDouble(object.ptr());
    if (value == -1 && PyErr_Occurred()) throw nb::python_error();
    return value;
}

/// An argument that becomes whatever its place asks for.
class Given {
public:
    explicit Given(nb::object object) : object_(std::move(object)) {}

    // NOLINTBEGIN(google-explicit-constructor)
    operator NDArray() const { return to_array(object_); }
    operator double() const { return to_real(object_); }
    operator int64_t() const { return to_integer(object_); }
    operator bool() const { return is_true(object_); }
    operator Dims() const { return to_dims(object_); }
    operator array::RandomStream&() const { return nb::cast<array::RandomStream&>(object_); }
    operator nn::Reduction() const {
        if (object_.equal(nb::str("mean"))) return nn::Reduction::mean;
        if (object_.equal(nb::str("sum"))) return nn::Reduction::sum;
        if (object_.equal(nb::str("none"))) return nn::Reduction::none;
        throw ValueError(
            text("reduction is 'mean', 'sum' or 'none', not {}", nb::repr(object_).c_str()));
    }
    // NOLINTEND(google-explicit-constructor)

    template <class T>
    std::optional<T> optional() const {
        return object_.is_none() ? std::nullopt : std::optional<T>(converted<T>());
    }
    std::optional<NDArray> array() const { return optional<NDArray>(); }
    /// Training writes to it.
    NDArray statistic() const {
        return array_object(object_) ? *array_in(object_) : to_array(object_);
    }
    std::vector<NDArray> arrays() const { return to_arrays(object_); }

private:
    template <class T>
    T converted() const {
        return *this;
    }

    nb::object object_;
};

class Operands {
public:
    explicit Operands(nb::handle sequence) : sequence_(sequence) {}

    Given operator[](int place) const { return Given(sequence_[place]); }
    /// Stride, padding and dilation.
    nn::Sliding sliding(int first, bool ceil_mode = false) const {
        return {(*this)[first], (*this)[first + 1], (*this)[first + 2], ceil_mode};
    }

private:
    nb::handle sequence_;
};

// Host arrays go to the device of the others.
void define(nb::module_& module, const char* name, nb::object (*body)(Operands)) {
    module.def(name, [body](const nb::args& args) {
        const DeviceCall device_call(Residence::device);
        const engine::DeviceScope scope(engine_among(args));
        nb::object result = body(Operands(args));
        device_call.finish();
        return result;
    });
}

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define DEFINE(name, ...) \
    define(module, #name, \
           [](Operands a) { return wrap(NDArray(nn::name(__VA_ARGS__)).as_result()); })

void bind_layers(nb::module_& module) {
    DEFINE(relu, a[0]);
    DEFINE(leaky_relu, a[0], a[1]);
    DEFINE(hardtanh, a[0], a[1], a[2]);
    DEFINE(elu, a[0], a[1]);
    DEFINE(sigmoid, a[0]);
    DEFINE(log_sigmoid, a[0]);
    DEFINE(silu, a[0]);
    DEFINE(gelu, a[0], a[1]);
    DEFINE(softplus, a[0], a[1], a[2]);
    DEFINE(softmax, a[0], a[1]);
    DEFINE(log_softmax, a[0], a[1]);

    DEFINE(linear, a[0], a[1], a[2].array());
    DEFINE(embedding, a[0], a[1], a[2].optional<int64_t>());
    DEFINE(dropout, a[0], a[1], a[2]);
    DEFINE(layer_norm, a[0], a[1], {a[2].array(), a[3].array()}, a[4]);
    DEFINE(batch_norm, a[0],
           a[1].array()
               ? std::optional(nn::RunningStatistics{a[1].statistic(), a[2].statistic(), a[3]})
               : std::nullopt,
           {a[4].array(), a[5].array()}, a[6], a[7]);

    DEFINE(convolve, a[0], a[1], a.sliding(2), a[5]);
    DEFINE(convolve_transposed, a[0], a[1], a.sliding(2), a[5], a[6]);
    DEFINE(with_bias, a[0], a[1].array());
    DEFINE(max_pool, a[0], a[1], a.sliding(2, a[5]));
    DEFINE(average_pool, a[0], a[1], a.sliding(2, a[5]), a[6]);
    DEFINE(adaptive_pool, a[0], a[1], a[2]);

    DEFINE(mse_loss, a[0], a[1], a[2]);
    DEFINE(smooth_l1_loss, a[0], a[1], a[2], a[3]);
    DEFINE(kl_div, a[0], a[1], a[2], a[3]);
    DEFINE(binary_cross_entropy, a[0], a[1], a[2].array(), a[3]);
    DEFINE(binary_cross_entropy_with_logits, a[0], a[1], a[2].array(), a[3].array(), a[4]);
    DEFINE(nll_loss, a[0], a[1], {a[2].array(), a[3]}, a[4]);
    DEFINE(cross_entropy, a[0], a[1], {a[2].array(), a[3], a[4]}, a[5]);
    DEFINE(clip_norm, a[0].arrays(), a[1], a[2]);

    define(module, "attend", [](Operands a) -> nb::object {
        const nn::Attention how{a[4].arrays(), a[5], a[6].optional<double>(), a[7], a[9]};
        const std::optional<int64_t> heads = a[3].optional<int64_t>();
        const nn::Attended both = heads ? nn::attend_by_heads(a[0], a[1], a[2], *heads, how, a[8])
                                        : nn::attend(a[0], a[1], a[2], how, a[8]);
        return how.needs_weights ? wrap_all({both.values, *both.weights}) : wrap_all({both.values});
    });
}

#undef DEFINE

// A name, and then the fields.
decltype(nn::Update::method) to_method(nb::handle method) {
    const Operands a(method);
    const nb::object name = method[0];
    if (name.equal(nb::str("sgd"))) return nn::Sgd{a[1], a[2], a[3], a[4], a[5], a[6]};
    if (name.equal(nb::str("adam")))
        return nn::Adam{a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8]};
    return nn::RmsProp{a[1], a[2], a[3], a[4], a[5], a[6], a[7]};
}

// Each group is a method and its parameters, each of those with its state and its step.
void update(nb::handle groups) {
    const DeviceCall device_call(Residence::device);
    std::vector<nn::Update> updates;
    for (const nb::handle group : groups) {
        const auto method = to_method(nb::object(group[0]));
        for (const nb::handle member : nb::object(group[1])) {
            const Operands a(member);
            const NDArray parameter = a[0];
            if (const std::optional<NDArray> gradient = autograd::grad(parameter))
                updates.push_back({method, parameter, *gradient, a[1].arrays(), a[2]});
        }
    }
    nn::update(updates);
    device_call.finish();
}

}  // namespace

void bind_nn(nb::module_ module) {
    bind_layers(module);
    module.def("update", update);
}

}  // namespace frit::python
