#pragma once

#include <exception>

#include "bindings.hpp"

namespace frit::python {

/// These arguments are beyond what the device does, so host NumPy must take the call.
struct Unsupported : std::exception {};
/// The Python exception for it, which is a `TypeError`.
nb::handle unsupported_type();
/// The Python exception for `NoFloat64`, which is a `TypeError` too.
nb::handle no_float64_type();

/// Turns the exception that is being handled into Python's current error.
void set_python_error() noexcept;

/// The new reference that a call of CPython returned, or else its error.
inline nb::object checked(PyObject* result) {
    if (!result) throw nb::python_error();
    return nb::steal(result);
}

[[noreturn]] void sleep_for_good();

/// For a call of C code that may ask for the GIL. An interpreter that is shutting down ends such a
/// daemon thread by unwinding it, which would free arrays without the locks. So it sleeps instead.
template <class Body>
auto or_sleep_for_good(const Body& body) {
    try {
        return body();
    } catch (...) {
        sleep_for_good();
    }
}

inline nb::object call_vector(nb::handle function, PyObject* const* values, std::size_t positions,
                              PyObject* names = nullptr) {
    return checked(or_sleep_for_good(
        [&] { return PyObject_Vectorcall(function.ptr(), values, positions, names); }));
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

/// The same for a slot that CPython's own function finishes, which gives null for an error.
template <class Body>
PyObject* guarded_slot(const Body& body) noexcept {
    return guarded([&] { return nb::steal(body()); });
}

/// The same for a slot that gives a number, which is -1 for an error.
template <class Body>
auto guarded_status(const Body& body) noexcept -> decltype(body()) {
    try {
        return body();
    } catch (...) {
        set_python_error();
        return -1;
    }
}

}  // namespace frit::python
