#pragma once

#include "bindings.hpp"

namespace frit::python {

/// The slots of `array[key]` and `array[key] = value`.
PyObject* get_item(PyObject* self, PyObject* key) noexcept;
int set_item(PyObject* self, PyObject* key, PyObject* value) noexcept;

}  // namespace frit::python
