#pragma once

#include "ndarray/object.hpp"
#include "placement/caller.hpp"

// Frit's array type is no subclass of `numpy.ndarray`, since C code would then read elements that
// are on the device or not yet computed. But libraries ask `isinstance(x, numpy.ndarray)`, take a
// wrong turn at no, and pass `x` to C code that checks its type. So when a library first uses an
// array, its elements move to the host and the very object becomes an instance of a true subclass:
// it is *exposed*. For that, each object starts with room for NumPy's fields. C code can hold an
// exposed array by a plain reference, so its elements keep their address until a scan shows that
// only the user's own variables and containers hold it.
namespace frit::python {

/// Exposes the array if `caller` is a library and the array can lend its memory. True if it is
/// exposed afterwards.
bool expose_to(Caller caller, Array& array);

/// The references that the running call has to an array.
struct CallReferences {
    int owned = 0;       ///< as by a bound method
    int as_operand = 0;  ///< from Python 3.14 on, these may be borrowed from a variable
};

/// Makes an exposed array Frit's own type again, if no library can hold it. True if it did.
bool withdraw(Array& array, CallReferences held);

/// Now and then tries that for the exposed views of an operator's large operands.
void withdraw_now_and_then(std::span<PyObject* const> operands);

/// Who uses these arrays, of which `other` may be anything. The first library to do so exposes
/// them, and whoever takes duck arrays has taken an exposed one for NumPy's.
Caller caller_using(nb::handle self, nb::handle other = {});

/// The slots by which Frit's `ndarray` notices a library.
std::vector<PyType_Slot> exposing_slots();

PyTypeObject* make_exposed_type(std::vector<PyType_Slot> slots);

}  // namespace frit::python
