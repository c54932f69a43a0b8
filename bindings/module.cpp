#include "bindings.hpp"
#include "convert.hpp"
#include "functions.hpp"
#include "kernels/fourier.hpp"
#include "line_profile.hpp"

NB_MODULE(_core, module) {
    using namespace frit::python;
    // Arrays in a script's globals outlive the module, which is no leak.
    nb::set_leak_warnings(false);
    bind_errors();
    module.attr("Unsupported") = unsupported_type();
    module.attr("NoFloat64") = no_float64_type();
    bind_runtime(module);
    bind_tuning(module);
    bind_line_profile(module);
    bind_ndarray(module);

    const nb::module_ numpy =
        module.def_submodule("numpy", "The names of NumPy that run on the device.");
    device_functions = numpy.inc_ref();
    bind_ufuncs(numpy);
    const Functions functions(numpy, module.attr("ArrayBase"));
    bind_creation(functions);
    bind_manipulation(functions);
    bind_reductions(functions);
    bind_sorting(functions);
    bind_joining(functions);
    bind_numerics(functions);
    bind_matrices(functions);
    bind_products(functions);
    bind_scipy(functions);
    bind_random(module);
    bind_autograd(module);
    bind_nn(module.def_submodule("nn", "What is behind frit.nn and frit.optim."));
    bind_cupy(module);
    module.attr("has_fft") = frit::kernels::has_fourier_transforms();
    module.def("bind_cl", bind_cl);
    module.def("bind_torch", bind_torch);
}
