#include "front.hpp"

namespace frit::python::front {

// An import can release the GIL, so two threads may both get here. They find the same object.
PyObject* Entry::resolve() {
    object_ = nb::module_::import_("frit._front").attr(name_)().release().ptr();
    return object_;
}

}  // namespace frit::python::front
