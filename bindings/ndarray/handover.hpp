#pragma once

#include <functional>

#include "interop/handover.hpp"
#include "ndarray/numpy_api.hpp"

// NumPy's side of a move without a copy.
namespace frit::python {

/// The array that `allocate` makes with NumPy, which owns `memory` as it would any other.
nb::object array_owning(array::MappedBlock memory, const std::function<nb::object()>& allocate);

/// Call it before `value_owning`. It may wait, and release the GIL.
void make_room_for_handover(array::Engine& engine, std::int64_t bytes);

/// Whether the device can use these bytes of `owner` where they lie.
bool can_hand_over(nb::handle owner, const std::byte* start);

/// A value in that memory, which the host must not use again. It keeps the GIL.
array::NDArray value_owning(array::Engine& engine, nb::handle owner, std::byte* start, DType dtype,
                            std::int64_t count);

}  // namespace frit::python
