#include "autograd/leaves.hpp"

#include "array/algebra.hpp"
#include "support/lock.hpp"

namespace frit::autograd {
namespace {

using array::TapeEntry;

// Returns null if the array is no leaf, and also if it is only another view of a leaf.
TapeEntry* own_leaf(const NDArray& array) {
    TapeEntry* entry = array.origin().get();
    const bool same = entry && entry->dtype == array.dtype() && entry->layout == array.layout();
    return same && entry->kind == TapeEntry::Kind::leaf ? entry : nullptr;
}

TapeEntry& as_leaf(NDArray& array, const char* attribute) {
    if (TapeEntry* leaf = own_leaf(array)) return *leaf;
    if (requires_grad(array)) {
        throw Error(text("{} can be set only on a leaf; take one with detach()", attribute));
    }
    if (!graph::is_floating(array.dtype())) {
        throw TypeError(text("{}: only real floats have gradients, not {}", attribute,
                             graph::name_of(array.dtype())));
    }
    if (array.is_scalar()) {
        throw TypeError(
            text("{}: a scalar cannot change, so it cannot be trained; take np.array() of it",
                 attribute));
    }
    if (array.size() > 0 && array.layout().may_overlap_itself()) {
        throw ValueError(text("{}: the elements of this view overlap; take a copy()", attribute));
    }
    array = array.detached();
    const auto leaf = std::make_shared<TapeEntry>(TapeEntry::Kind::leaf, "leaf", array);
    leaf->active = false;
    array.set_origin(leaf);
    return *leaf;
}

}  // namespace

bool requires_grad(const NDArray& array) {
    const EngineLock lock;
    return array.origin() && array.origin()->active && graph::is_inexact(array.dtype());
}

bool is_leaf(const NDArray& array) {
    const EngineLock lock;
    return !requires_grad(array) || own_leaf(array);
}

void set_requires_grad(NDArray& array, bool wanted) {
    const EngineLock lock;
    if (requires_grad(array) != wanted) as_leaf(array, "requires_grad").active = wanted;
}

std::optional<NDArray> grad(const NDArray& array) {
    const EngineLock lock;
    const TapeEntry* leaf = own_leaf(array);
    return leaf ? leaf->gradient : std::nullopt;
}

void set_grad(NDArray& array, const std::optional<NDArray>& gradient) {
    const EngineLock lock;
    if (!gradient) {
        if (TapeEntry* leaf = own_leaf(array)) leaf->gradient.reset();
        return;
    }
    array::require_same_device(array.engine(), *gradient);
    if (gradient->shape() != array.shape() || gradient->dtype() != array.dtype()) {
        throw ValueError(text("grad: {} {} does not suit an array of {} {}",
                              graph::name_of(gradient->dtype()), to_text(gradient->shape()),
                              graph::name_of(array.dtype()), to_text(array.shape())));
    }
    // `backward` adds to it in place.
    const NDArray plain = gradient->detached();
    NDArray writeable = plain.is_writeable() ? plain : array::c_copy(plain);
    as_leaf(array, "grad").gradient = std::move(writeable);
}

}  // namespace frit::autograd
