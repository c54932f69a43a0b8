#pragma once

#include "array/indexing.hpp"
#include "bindings.hpp"

namespace frit::python {

/// The slots of `array[key]` and `array[key] = value`.
PyObject* get_item(PyObject* self, PyObject* key) noexcept;
int set_item(PyObject* self, PyObject* key, PyObject* value) noexcept;

/// What stands between square brackets.
std::vector<array::Subscript> to_key(nb::handle key);
/// The same; nothing if it has an array in it.
std::optional<std::vector<Index>> basic_key(nb::handle key);

}  // namespace frit::python
