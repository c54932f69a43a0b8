#pragma once

#include "ndarray/unresolved.hpp"
#include "numpy/indexing.hpp"
#include "placement/routine.hpp"

// The calls that make and take deferred selections. Each gives null or false for a case that it
// does not cover, errors included. That call then takes the usual route, which resolves them.
namespace frit::python {

/// `array[key]`, within a call on the device. The mask's share may have been `sampled` on the host.
nb::object select_deferred(const NDArray& array, array::Key key, std::optional<double> sampled);

nb::object try_call_on_deferred(const Routine& routine, const Call& call);
bool try_assign_deferred(nb::handle self, nb::handle key, nb::handle value);

/// An elementwise function or a reduction, if one of its operands is a deferred selection.
inline nb::object call_on_deferred(const Routine& routine, const Call& call) {
    return unresolved_count > 0 ? try_call_on_deferred(routine, call) : nb::object();
}

/// `self[key] = value`, if the value is a deferred selection by the key's mask.
inline bool assign_deferred(nb::handle self, nb::handle key, nb::handle value) {
    return unresolved_count > 0 && try_assign_deferred(self, key, value);
}

}  // namespace frit::python
