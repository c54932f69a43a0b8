#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "array/core/ndarray.hpp"

// The tape is a graph with one entry for each cell that needs gradients. An entry's gradient covers
// its cell's elements, so a view needs no entry: it is the layout of a link between two entries.
// Operations get onto the tape through `Function`, and `autograd::backward` walks it.
namespace frit::array {

/// What a gradient rule sees.
class GradientFlow {
public:
    /// The gradient of the result, in its shape and dtype.
    virtual const NDArray& gradient() const = 0;
    /// The gradient of one of several results; null if nothing depends on that result.
    virtual const NDArray* gradient_of(int output) const = 0;
    virtual bool wants(int input) const = 0;
    /// Passes on the gradient of an input. The input must broadcast to the shape of `gradient`,
    /// which may have an extent of 1 along an axis on which the input repeats itself.
    virtual void give(int input, const NDArray& gradient) = 0;

protected:
    ~GradientFlow() = default;
};

/// Turns the gradient of a result into those of the inputs.
using Rule = std::function<void(GradientFlow&)>;

/// A rule that has saved arrays is dropped by the first `backward`, and cannot run again.
enum class Saves : std::uint8_t { arrays, nothing };

/// Runs at the end of each `backward` that has gone through an entry which holds it.
struct Hook {
    const void* subject;  ///< only one hook runs for each subject
    std::function<void()> run;
};

/// While this object lives, the tape entries that its thread records hold `hook`.
class HookScope {
public:
    explicit HookScope(Hook hook);
    ~HookScope();
    HookScope(const HookScope&) = delete;
    HookScope& operator=(const HookScope&) = delete;

private:
    std::shared_ptr<const Hook> outer_;
};

/// An input of an entry. Without an entry of its own, it needs no gradient.
struct Link {
    std::shared_ptr<TapeEntry> entry;
    Layout layout;
};

struct TapeEntry {
    enum class Kind : std::uint8_t {
        leaf,
        operation,
        output,   ///< one of the results of its only input, whose rule takes them together
        refused,  ///< its operation has no gradient
        freed,    ///< an earlier `backward` has dropped its rule
    };

    /// The entry covers the elements that `result` spans in its cell.
    TapeEntry(Kind what, std::string_view operation, const NDArray& result);
    ~TapeEntry();
    TapeEntry(const TapeEntry&) = delete;
    TapeEntry& operator=(const TapeEntry&) = delete;

    Kind kind;
    Saves saves = Saves::arrays;
    bool active = true;  ///< false for a frozen leaf
    std::string name;
    std::uint64_t sequence;  ///< an entry comes after its inputs
    Engine& engine;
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

/// Whether this thread records.
bool is_recording();
void set_recording(bool on);

/// Turns this thread's recording off while it lives.
class NoGrad {
public:
    NoGrad() : was_on_(is_recording()) { set_recording(false); }
    ~NoGrad() { set_recording(was_on_); }
    NoGrad(const NoGrad&) = delete;
    NoGrad& operator=(const NoGrad&) = delete;

private:
    bool was_on_;
};

/// Whether an operation on this operand goes onto the tape.
inline bool is_taped(const Input& input) {
    const TapeEntry* entry = input.array() ? input.array()->origin().get() : nullptr;
    return entry && entry->active && is_recording();
}

inline bool is_any_taped(std::span<const Input> inputs) {
    return std::ranges::any_of(inputs, is_taped);
}

}  // namespace frit::array
