#pragma once

#include <vector>

#include "aten/operator.hpp"
#include "bindings.hpp"

namespace frit::python::torch {

/// What C++ needs of PyTorch. These references last as long as the process.
struct Library {
    nb::handle tensor_class;
    nb::handle dtypes;          ///< a dict from PyTorch's to the rows of Frit's
    nb::handle default_dtype;   ///< `torch.get_default_dtype`
    nb::handle plain_argument;  ///< gives a generator's key, or the name of a device or a format
    nb::handle out_of_memory;
    nb::handle note_writes;  ///< tells autograd that a list of tensors has changed
    nb::handle device_type;  ///< the name of this device
    nb::handle names;        ///< a dict of the names that `plain_argument` has given
};
inline Library library;

inline bool is_tensor(nb::handle object) {
    return PyObject_TypeCheck(object.ptr(),
                              reinterpret_cast<PyTypeObject*>(library.tensor_class.ptr()));
}

DType dtype_for(nb::handle dtype);

/// What the dispatcher calls for one overload.
struct Kernel {
    nb::object operator()(const nb::args& positions, const nb::kwargs& keywords) const;

    const aten::Operator* op;
    std::vector<nb::object> names;     ///< of the schema's arguments, interned
    std::vector<nb::object> defaults;  ///< `None` for one that has none
    std::vector<int> written;          ///< the arguments that get the results
    bool resizes;                      ///< those are `out=` arguments
    bool is_foreach;
    nb::object fallback;  ///< takes the calls that the operator declines
};

}  // namespace frit::python::torch
