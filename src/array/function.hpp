#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "array/core/tape.hpp"

// The one place where operations get onto the tape.
namespace frit::array {

/// How `backward` goes through an operation. Without a rule it raises, and names the operation.
struct Gradient {
    Rule rule = {};
    Saves saves = Saves::arrays;
    std::string name = {};  ///< for errors, if the operation's own name would tell a user less
};

/// One call of an operation, as the tape sees it. While this lives, the operations that it is made
/// of are not recorded. If no input needs a gradient, its methods do nothing.
class Function {
public:
    Function(std::string_view name, std::span<const Input> inputs);
    Function(std::string_view name, std::initializer_list<Input> inputs)
        : Function(name, std::span(inputs.begin(), inputs.end())) {}

    /// Whether that input needs a gradient.
    bool wants(std::size_t input) const { return input < inputs_.size() && inputs_[input].entry; }

    /// Makes this call the origin of `result`, which must be in a new cell.
    NDArray returns(NDArray result, Gradient gradient);
    NDArray returns(NDArray result, Rule rule, Saves saves = Saves::arrays) {
        return returns(std::move(result), Gradient{std::move(rule), saves});
    }
    /// Makes this call the origin of several results. If there is more than one, the rule gets
    /// their gradients from `gradient_of`.
    std::vector<NDArray> returns(std::vector<NDArray> results, Gradient gradient);
    /// Makes this call the origin of the cell of `target`, which it has written to.
    void overwrites(const NDArray& target, bool replaces_all, Gradient gradient);
    /// Makes `backward` through `result` an error. A leaf that the call has written to stays a
    /// leaf.
    void refuses(const NDArray& result) const { refuse(name_, result); }

private:
    void refuse(std::string_view name, const NDArray& result) const;
    std::shared_ptr<TapeEntry> entry_for(const NDArray& result, Gradient gradient);

    std::string_view name_;
    std::vector<Link> inputs_;  ///< empty unless the call is recorded
    NoGrad paused_;
};

/// Returns `compute()`, which is an array or a vector of them. If an input needs a gradient, the
/// call goes onto the tape with the `Gradient` that `differentiate(result, function)` returns.
template <class Compute, class Differentiate>
auto taped(std::string_view name, std::span<const Input> inputs, const Compute& compute,
           const Differentiate& differentiate) {
    if (!is_any_taped(inputs)) return compute();
    Function function(name, inputs);
    auto result = compute();
    Gradient gradient = differentiate(result, std::as_const(function));
    return function.returns(std::move(result), std::move(gradient));
}

/// The view of all the elements that the origin of `array` covers; `array` itself if it has none.
NDArray recorded_part(const NDArray& array);

/// Throws if the tape cannot record a write to `target`, as when `target` is a leaf.
void require_recordable_write(const NDArray& target);

/// How much of its target's cell a write replaces.
enum class Coverage : std::uint8_t { nothing, part, all };

/// Like `taped`, for a `write()` of `source` to `target`. The rule's inputs are the source and, if
/// the write replaces only a part of the cell, the old `recorded_part`, whose layout
/// `differentiate` gets. The rule's gradient is that of the whole cell, or that of `target` if it
/// replaces all.
template <class Write, class Differentiate>
void taped_write(const NDArray& target, const NDArray& source, Coverage coverage,
                 const Write& write, const Differentiate& differentiate) {
    const bool is_recorded = is_taped(target) || is_taped(source);
    if (is_recorded) require_recordable_write(target);
    if (coverage == Coverage::nothing) return;
    if (!is_recorded) return write();
    const bool replaces_all = coverage == Coverage::all;
    const NDArray old = recorded_part(target);
    Function function("assignment", {source, replaces_all ? Input(0) : Input(old)});
    write();
    function.overwrites(target, replaces_all, differentiate(old.layout()));
}

/// The present elements of `array`, for a rule to hold. No later write changes them.
NDArray saved(const NDArray& array);

/// The link that a tape entry holds for this input.
Link link_to(const Input& input);

}  // namespace frit::array
