#include <cmath>

#include "array/algebra.hpp"
#include "autograd/backward.hpp"
#include "autograd/leaves.hpp"
#include "frit/nn.hpp"
#include "interop/access.hpp"
#include "nn/activations.hpp"
#include "nn/layers.hpp"
#include "nn/losses.hpp"
#include "nn/optimisers.hpp"
#include "numpy/reductions.hpp"
#include "support/hash.hpp"

namespace frit::experimental {
namespace {

using array::NDArray;

constexpr auto wrap = ArrayAccess::wrap;
constexpr auto unwrap = ArrayAccess::unwrap;

Array uniform_parameter(const Shape& shape, std::int64_t fan_in, std::uint64_t seed) {
    const double bound = 1 / std::sqrt(static_cast<double>(fan_in));
    return parameter(random_uniform(shape, seed, DType::float32) * (2 * bound) - bound);
}

}  // namespace

Array parameter(const Array& values) {
    NDArray leaf = unwrap(values).detached();
    autograd::set_requires_grad(leaf, true);
    return wrap(leaf);
}

std::optional<Array> grad(const Array& parameter) {
    const std::optional<NDArray> gradient = autograd::grad(unwrap(parameter));
    return gradient ? std::optional(wrap(*gradient)) : std::nullopt;
}

void backward(const Array& loss) { autograd::backward(unwrap(loss)); }

NoGrad::NoGrad() : was_recording_(array::is_recording()) { array::set_recording(false); }

NoGrad::~NoGrad() { array::set_recording(was_recording_); }

Linear::Linear(std::int64_t inputs, std::int64_t outputs, std::uint64_t seed)
    : weight(uniform_parameter({outputs, inputs}, inputs, scramble(seed))),
      bias(uniform_parameter({outputs}, inputs, scramble(seed) + 1)) {}

Array Linear::operator()(const Array& input) const {
    return wrap(nn::linear(unwrap(input), unwrap(weight), unwrap(bias)));
}

Array relu(const Array& input) { return wrap(nn::relu(unwrap(input))); }

Array cross_entropy(const Array& logits, const Array& classes) {
    return wrap(nn::cross_entropy(unwrap(logits), unwrap(classes), {}, nn::Reduction::mean));
}

Array argmax(const Array& array, std::int64_t axis) {
    return wrap(array::argmax(unwrap(array), {graph::Dims{axis}}));
}

Adam::Adam(const std::vector<Array>& parameters, double learning_rate) : rate(learning_rate) {
    for (const Array& each : parameters) {
        const auto zeros = [&] { return full(each.shape(), 0, each.dtype()); };
        trained_.push_back({each, zeros(), zeros()});
    }
}

void Adam::zero_grad() {
    for (const Trained& each : trained_) {
        NDArray leaf = unwrap(each.parameter);
        autograd::set_grad(leaf, std::nullopt);
    }
}

void Adam::step() {
    std::vector<nn::Update> updates;
    for (Trained& each : trained_) {
        const NDArray& leaf = unwrap(each.parameter);
        if (const std::optional<NDArray> gradient = autograd::grad(leaf)) {
            updates.push_back({nn::Adam{rate},
                               leaf,
                               *gradient,
                               {unwrap(each.average), unwrap(each.average_square)},
                               ++each.steps});
        }
    }
    nn::update(updates);
}

}  // namespace frit::experimental
