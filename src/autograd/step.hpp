#pragma once

#include <functional>
#include <string>
#include <vector>

#include "array/tape.hpp"

// The tape is a graph of steps, one for each cell that needs gradients. A step's gradient is over
// its cell's elements, so views need no steps: they are the layouts of the links between steps.
namespace frit::autograd {

using array::Input;
using array::NDArray;
using graph::Dims;
using graph::Layout;

class Flow;
struct Step;

/// Turns the gradient of a result into those of the inputs.
using Rule = std::function<void(Flow&)>;

/// Runs at the end of each `backward` that has gone through a step which holds it.
struct Hook {
    const void* subject;  ///< of the hooks for one subject, one runs
    std::function<void()> run;
};

/// While it lives, the steps that its thread records hold that hook.
class HookScope {
public:
    explicit HookScope(Hook hook);
    ~HookScope();
    HookScope(const HookScope&) = delete;
    HookScope& operator=(const HookScope&) = delete;

private:
    std::shared_ptr<const Hook> outer_;
};

/// An input of a step. Without a step it needs no gradient.
struct Link {
    std::shared_ptr<Step> step;
    Layout layout;
};

/// A rule that holds arrays is dropped by the first `backward`, and cannot run again.
enum class Holds : std::uint8_t { arrays, nothing };

struct Step : array::Origin {
    enum class Kind : std::uint8_t {
        leaf,
        ruled,
        output,   ///< one of several of its only input, whose rule takes them together
        refused,  ///< its operation has no gradient
        freed,
    };

    /// For the elements that `result` spans in its cell.
    Step(Kind what, std::string_view operation, const NDArray& result);
    ~Step();
    Step(const Step&) = delete;
    Step& operator=(const Step&) = delete;

    Kind kind;
    Holds holds = Holds::arrays;
    std::string name;
    std::uint64_t sequence;  ///< a step comes after its inputs
    array::Engine& engine;
    DType dtype;
    Layout layout;  ///< of the result
    std::int64_t first = 0;
    std::int64_t size = 0;
    std::vector<Link> inputs;
    Rule rule;
    int output = 0;
    std::optional<NDArray> gradient;  ///< of a leaf
    std::shared_ptr<const Hook> after_backward;
};

/// What a rule sees.
class Flow {
public:
    /// Of the result, in its shape and dtype.
    virtual const NDArray& gradient() const = 0;
    /// The same for one of several outputs; null if nothing depends on it.
    virtual const NDArray* gradient_of(int output) const = 0;
    virtual bool wants(int input) const = 0;
    /// `gradient` has a shape to which the input broadcasts, or is 1 where the input repeats
    /// itself.
    virtual void give(int input, const NDArray& gradient) = 0;

protected:
    ~Flow() = default;
};

/// The one that records on these steps.
array::Tape& tape();

/// Null if the array has no origin.
Step* step_of(const NDArray& array);
Link link_to(const Input& input);

/// The present elements of `array`, which no later write changes.
NDArray keep(const NDArray& array);

/// Gives the cell of `result` a new step, unless no gradient could pass through it.
void attach(const NDArray& result, std::string_view name, std::vector<Link> inputs, Rule rule,
            Holds holds = Holds::arrays);
/// The same for results in cells of their own.
void attach(std::span<const NDArray> results, std::string_view name, std::vector<Link> inputs,
            Rule rule);
/// Makes `backward` through `result` an error that names the operation.
void refuse(std::string_view name, std::span<const Input> inputs, const NDArray& result);

/// A function with a rule of its own. While this lives, nothing else is recorded.
class Function {
public:
    Function(std::string_view name, std::initializer_list<Input> inputs);

    /// `result` must be in a new cell.
    NDArray returns(NDArray result, Rule rule, Holds holds = Holds::arrays);

private:
    std::string_view name_;
    std::vector<Link> inputs_;
    array::NoGrad paused_;
};

}  // namespace frit::autograd
