#pragma once

#include "array/engine.hpp"
#include "convert.hpp"

namespace frit::python {

/// For a `Device`, or what `FRIT_DEVICE` takes. Null for `None`.
array::Engine* to_engine(nb::handle device);

/// That of the first Frit array among a call's arguments, or in a list there; else null.
array::Engine* engine_among(nb::handle args, nb::handle kwargs);

nb::object device_of(const NDArray& array);

}  // namespace frit::python
