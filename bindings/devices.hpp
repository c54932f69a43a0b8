#pragma once

#include "convert.hpp"
#include "engine/engine.hpp"
#include "placement/caller.hpp"

namespace frit::python {

bool is_device(nb::handle object);

/// For a `Device`, or what `FRIT_DEVICE` takes. Null for `None`.
array::Engine* to_engine(nb::handle device);

/// For a `device=` that may be null. Null too if it only passes on where an array would go anyway.
array::Engine* named_engine(nb::handle device, Caller caller);

/// That of the first array on a device among a call's arguments, or in a list there; else null.
array::Engine* engine_among(nb::handle args);

/// Of an array on the host it is the device that the array would move to, or else NumPy's "cpu".
nb::object device_of(const Array& array);

}  // namespace frit::python
