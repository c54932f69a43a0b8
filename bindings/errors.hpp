#pragma once

#include <exception>

#include "bindings.hpp"

namespace frit::python {

/// These arguments are beyond what the device does, so host NumPy must take the call.
struct Unsupported : std::exception {};

/// Turns the exception that is being handled into Python's current error.
void set_python_error() noexcept;

/// The new reference that a call of CPython returned, or else its error.
inline nb::object checked(PyObject* result) {
    if (!result) throw nb::python_error();
    return nb::steal(result);
}

/// For CPython's slots, which no exception may leave. `body` returns an object.
template <class Body>
PyObject* guarded(const Body& body) noexcept {
    try {
        return body().release().ptr();
    } catch (...) {
        set_python_error();
        return nullptr;
    }
}

/// Runs `function` on the host, visibly. See `frit._fallback`.
nb::object fall_back(const char* name, nb::handle function, nb::handle args,
                     nb::handle kwargs = nb::none());

}  // namespace frit::python
