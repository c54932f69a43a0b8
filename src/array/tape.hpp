#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>

#include "array/ndarray.hpp"

// The hook through which `src/autograd/` hears of operations on arrays that need gradients.
namespace frit::array {

/// Each call follows its operation, and comes with recording off. Results are in new cells.
class Tape {
public:
    virtual void mapped(Op op, std::span<const Input> inputs, const NDArray& result) = 0;
    virtual void reduced(Op op, const NDArray& array, Axes axes, const NDArray& result) = 0;
    virtual void contracted(const NDArray& first, const NDArray& second, Axes axes,
                            const NDArray& result) = 0;
    virtual void accumulated(const NDArray& array, int axis, const NDArray& result) = 0;
    /// The parts may lack that axis.
    virtual void joined(std::span<const NDArray> parts, int axis, const NDArray& result) = 0;
    virtual void gathered(const NDArray& array, const NDArray& places, const NDArray& result) = 0;
    virtual void moved(const NDArray& array, const NDArray& result) = 0;
    /// For an operation that has no gradient. It may have written to `result`, which stays a leaf
    /// if it is one.
    virtual void refused(std::string_view name, std::span<const Input> inputs,
                         const NDArray& result) = 0;

    /// This one comes first, and throws if `target` is a leaf.
    virtual void before_write(const NDArray& target) = 0;
    virtual void written(const NDArray& target, const NDArray& source) = 0;
    virtual void scattered(const NDArray& target, const NDArray& places, const NDArray& values,
                           std::optional<Op> op, bool are_distinct) = 0;

protected:
    ~Tape() = default;
};

/// What a tape knows of where a cell's elements came from.
struct Origin {
    explicit Origin(Tape& keeper) : tape(keeper) {}

    Tape& tape;
    bool active = true;  ///< a frozen leaf is not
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

/// Null unless an operation on these is to be recorded.
inline Tape* tape_for(const NDArray& array) {
    const Origin* origin = array.origin().get();
    return origin && origin->active && is_recording() ? &origin->tape : nullptr;
}

inline Tape* tape_for(std::span<const Input> inputs) {
    for (const Input& input : inputs) {
        if (Tape* tape = input.array() ? tape_for(*input.array()) : nullptr) return tape;
    }
    return nullptr;
}

inline Tape* tape_for(std::initializer_list<Input> inputs) {
    return tape_for(std::span(inputs.begin(), inputs.end()));
}

inline Tape* tape_for(std::span<const NDArray> arrays) {
    for (const NDArray& array : arrays) {
        if (Tape* tape = tape_for(array)) return tape;
    }
    return nullptr;
}

}  // namespace frit::array
