#pragma once

#include "ndarray/object.hpp"
#include "numpy/deferred.hpp"

// Python arrays that are deferred selections. Such an object has Frit's usual type, but no storage
// until `array_object` resolves it. So all code that does not ask for this state finds an ordinary
// array. Hold the GIL.
namespace frit::python {

struct Unresolved {
    array::Deferred selection;
    Residence residence;
};

/// How many such objects exist. While there are none, no call needs to look for them.
inline std::size_t unresolved_count = 0;

/// Null for any other object.
inline std::shared_ptr<const Unresolved> unresolved_in(nb::handle object) {
    const Array* array = state_of(object);
    return array ? array->unresolved : nullptr;
}

/// Whether a selection may keep all of `array` alive, which it has to while it is deferred.
bool may_be_held_whole(const NDArray& array);

/// The mask of a deferred selection that has these flags, so that they share a count, or a new one.
std::shared_ptr<array::Mask> mask_for(const NDArray& flags);

/// A new Python array. Older ones are resolved if there are many, or they hold much memory.
nb::object wrap_unresolved(Unresolved state);

/// Resolves every one that it can.
void resolve_all();

/// For an object that is being destroyed.
void forget_unresolved(const Array& array);

}  // namespace frit::python
