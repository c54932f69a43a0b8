#pragma once

#include <optional>
#include <vector>

#include "frit/array.hpp"

// Training, as in PyTorch. EXPERIMENTAL: unlike the other headers, this one may change in any
// release.
namespace frit::experimental {

/// Returns a leaf with the same elements, for which `backward` adds up gradients.
Array parameter(const Array& values);
/// Returns nothing if no `backward` has reached the parameter.
std::optional<Array> grad(const Array& parameter);
/// `loss` must have one element.
void backward(const Array& loss);

/// While this object lives, its thread records nothing for `backward`.
class NoGrad {
public:
    NoGrad();
    ~NoGrad();
    NoGrad(const NoGrad&) = delete;
    NoGrad& operator=(const NoGrad&) = delete;

private:
    bool was_recording_;
};

/// A layer with float32 parameters and PyTorch's initialisation.
struct Linear {
    Linear(std::int64_t inputs, std::int64_t outputs, std::uint64_t seed);

    Array operator()(const Array& input) const;

    Array weight;
    Array bias;
};

Array relu(const Array& input);
/// The mean loss over a batch. `classes` are integers.
Array cross_entropy(const Array& logits, const Array& classes);
Array argmax(const Array& array, std::int64_t axis);

class Adam {
public:
    explicit Adam(const std::vector<Array>& parameters, double learning_rate = 1e-3);

    void zero_grad();
    /// Starts the forward pass, the backward pass and the update, and does not wait.
    void step();

    double rate;

private:
    struct Trained {
        Array parameter;
        Array average;
        Array average_square;
        std::int64_t steps = 0;
    };

    std::vector<Trained> trained_;
};

}  // namespace frit::experimental
