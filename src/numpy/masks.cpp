#include "numpy/masks.hpp"

#include <algorithm>

#include "array/algebra.hpp"
#include "array/storage.hpp"
#include "support/lock.hpp"

namespace frit::array {
namespace {

constexpr int most_recipes_compared = 64;

// Each `x > 0` in `x[x > 0] = 2 * x[x > 0]` is a value of its own, but they have the same recipe.
bool have_same_elements(const graph::Operand& one, const graph::Operand& other, int& allowance) {
    if (one.layout != other.layout) return false;
    if (one.value == other.value) return true;
    const graph::Recipe& first = one.value->recipe();
    const graph::Recipe& second = other.value->recipe();
    if (--allowance < 0 || first.kind != second.kind || first.dtype != second.dtype ||
        first.shape != second.shape) {
        return false;
    }
    if (first.kind == graph::Kind::constant) return first.bits == second.bits;
    if (first.kind == graph::Kind::iota) return true;
    const auto are_same = [&](const graph::Edge& left, const graph::Edge& right) {
        return have_same_elements(left, right, allowance);
    };
    return first.kind == graph::Kind::map && first.op == second.op &&
           std::ranges::equal(one.value->inputs(), other.value->inputs(), are_same);
}

NDArray present_flags(const NDArray& flags) {
    const EngineLock lock;
    return readable(flags);
}

}  // namespace

Mask::Mask(const NDArray& flags) : flags_(present_flags(flags)) {}

NDArray Mask::over(int rank) const {
    Dims added;
    for (int axis = flags_.rank(); axis < rank; ++axis) added.push_back(axis);
    return expand_dims(flags_, added);
}

bool Mask::matches(const NDArray& other) const {
    const EngineLock lock;
    int allowance = most_recipes_compared;
    return &other.engine() == &flags_.engine() && other.dtype() == DType::bool_ &&
           !other.is_reinterpreted() &&
           have_same_elements(flags_.operand(), other.operand(), allowance);
}

std::optional<std::int64_t> Mask::known_count() const {
    const EngineLock lock;
    return counted_ ? std::optional(counted_->count) : std::nullopt;
}

const CountedMask& Mask::counted() {
    const EngineLock lock;
    if (counted_) return *counted_;
    CountedMask found = count_true(flags_);
    // Another thread may have counted during the wait, and be using its result.
    return counted_ ? *counted_ : counted_.emplace(std::move(found));
}

NDArray Mask::select(const NDArray& array) {
    const EngineLock lock;
    // Positions that are known spare another pass over the flags.
    if (positions_ || array.rank() > flags_.rank()) return get_items(array, indices());
    return compact(array, counted());
}

std::vector<Subscript> Mask::indices() {
    const EngineLock lock;
    const NDArray positions = positions_ ? *positions_ : flat_nonzero(counted());
    positions_ = positions;
    std::vector<Subscript> key;
    for (const NDArray& on_axis : unravel(positions, flags_.shape()))
        key.emplace_back(trusted(on_axis));
    return key;
}

}  // namespace frit::array
