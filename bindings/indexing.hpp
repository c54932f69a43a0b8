#pragma once

#include "bindings.hpp"
#include "numpy/indexing.hpp"

namespace frit::python {

/// `self[key]` and `self[key] = value` on the device.
nb::object get_item(nb::handle self, nb::handle key);
void set_item(nb::handle self, nb::handle key, nb::handle value);

/// Whether the key has no array in it, and so selects a view or an element.
bool is_basic_key(nb::handle key);
bool selects_element(nb::handle key, int rank);

/// What stands between square brackets.
std::vector<array::Subscript> to_key(nb::handle key);
/// The same for a basic key. Nothing if the key has an array in it.
std::optional<std::vector<Index>> basic_key(nb::handle key);

}  // namespace frit::python
