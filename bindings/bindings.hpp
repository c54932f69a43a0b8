#pragma once

#include <nanobind/nanobind.h>

namespace frit::python {

namespace nb = nanobind;

class Functions;

template <class Function>
PyType_Slot slot(int id, Function* function) {
    return {id, reinterpret_cast<void*>(function)};
}

/// For a `PyMethodDef` whose flags give its true signature.
template <class Function>
PyCFunction as_c_function(Function* function) {
    return reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(function));
}

/// While it lives, allocating an object runs no finalisers, and so no other Python code.
class PausedCollector {
public:
    PausedCollector() = default;
    ~PausedCollector() {
        if (was_enabled_) PyGC_Enable();
    }
    PausedCollector(const PausedCollector&) = delete;
    PausedCollector& operator=(const PausedCollector&) = delete;

private:
    bool was_enabled_ = PyGC_Disable() != 0;
};

// One for each subject, in the order in which the module calls them.
void bind_errors();
void bind_runtime(nb::module_& module);
void bind_tuning(nb::module_& module);
void bind_ndarray(nb::module_& module);
void bind_interception(nb::module_& module);
void bind_ufuncs(const nb::module_& module);
void bind_creation(const Functions& define);
void bind_manipulation(const Functions& define);
void bind_reductions(const Functions& define);
void bind_sorting(const Functions& define);
void bind_joining(const Functions& define);
void bind_numerics(const Functions& define);
void bind_matrices(const Functions& define);
void bind_products(const Functions& define);
void bind_scipy(const Functions& define);
void bind_pcg(nb::module_& module);
void bind_random(nb::module_& module);
void bind_autograd(nb::module_& module);
void bind_nn(nb::module_ module);
void bind_cupy(nb::module_& core);
void bind_cupy_kernels(const nb::module_& module);

/// Fills the module `frit.cl._cl`, when that is imported.
void bind_cl(nb::module_ module);
/// Fills the module `frit.torch._aten` in the same way.
void bind_torch(nb::module_ module);

}  // namespace frit::python
