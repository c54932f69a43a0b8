#pragma once

#include <vector>

#include "bindings.hpp"

namespace frit::python {

/// Python's operators as type slots, which cost far less to call than methods. Without `in_place`,
/// `+=` makes a new object.
std::vector<PyType_Slot> operator_slots(bool in_place);

}  // namespace frit::python
