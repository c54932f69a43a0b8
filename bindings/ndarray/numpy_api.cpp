#define FRIT_DEFINES_NUMPY_API
#include "ndarray/numpy_api.hpp"

#include <numpy/npy_math.h>

#include <array>
#include <cfenv>
#include <cstring>

#include "errors.hpp"

namespace frit::python {
namespace {

// These references last as long as the process.
nb::handle numpy_module;
std::array<nb::handle, graph::dtypes.size()> numpy_dtypes;
std::array<std::optional<DType>, NPY_NTYPES_LEGACY> by_type_number;

}  // namespace

void import_numpy() {
    if (PyArray_ImportNumPyAPI() < 0 || PyUFunc_ImportUFuncAPI() < 0) throw nb::python_error();
    numpy_module = nb::module_::import_("numpy").release();
    for (std::size_t i = 0; i < numpy_dtypes.size(); ++i) {
        if (static_cast<DType>(i) == DType::bfloat16) continue;
        numpy_dtypes[i] = numpy_module.attr("dtype")(graph::dtypes[i].name.data()).release();
        by_type_number[descriptor_of(static_cast<DType>(i))->type_num] = static_cast<DType>(i);
    }
    by_type_number[NPY_LONGLONG] = DType::int64;
    by_type_number[NPY_ULONGLONG] = DType::uint64;
}

nb::handle numpy() { return numpy_module; }

nb::handle numpy_dtype(DType dtype) {
    nb::handle& known = numpy_dtypes[static_cast<std::size_t>(dtype)];
    if (!known)
        known = numpy_module.attr("dtype")(nb::module_::import_("ml_dtypes").attr("bfloat16"))
                    .release();
    return known;
}

std::optional<DType> device_dtype(PyArray_Descr* dtype) {
    const bool is_plain = dtype->type_num >= 0 && dtype->type_num < NPY_NTYPES_LEGACY &&
                          dtype->byteorder != NPY_OPPBYTE && !PyDataType_METADATA(dtype) &&
                          !PyDataType_NAMES(dtype);
    return is_plain ? by_type_number[dtype->type_num] : std::nullopt;
}

std::optional<DType> held_dtype(PyArray_Descr* dtype) {
    const bool is_bfloat = dtype->type_num >= NPY_USERDEF && dtype->byteorder != NPY_OPPBYTE &&
                           std::string_view(dtype->typeobj->tp_name) == "ml_dtypes.bfloat16";
    return is_bfloat ? DType::bfloat16 : device_dtype(dtype);
}

void report_float_errors(const char* ufunc, int raised) {
    std::feclearexcept(raised);
    const int errors = (raised & FE_DIVBYZERO ? NPY_FPE_DIVIDEBYZERO : 0) |
                       (raised & FE_OVERFLOW ? NPY_FPE_OVERFLOW : 0) |
                       (raised & FE_UNDERFLOW ? NPY_FPE_UNDERFLOW : 0) |
                       (raised & FE_INVALID ? NPY_FPE_INVALID : 0);
    if (PyUFunc_GiveFloatingpointErrors(ufunc, errors) < 0) throw nb::python_error();
}

nb::object new_numpy_scalar(PyArray_Descr* dtype, const void* value) {
    if (dtype->type_num != NPY_DOUBLE && dtype->type_num != NPY_LONG)
        return checked(PyArray_Scalar(const_cast<void*>(value), dtype, nullptr));
    static_assert(offsetof(PyLongScalarObject, obval) == offsetof(PyDoubleScalarObject, obval));
    auto* scalar = PyObject_New(PyDoubleScalarObject, dtype->typeobj);
    if (scalar) std::memcpy(&scalar->obval, value, sizeof(double));
    return checked(reinterpret_cast<PyObject*>(scalar));
}

nb::object new_dense_array(PyArray_Descr* dtype, int rank, const npy_intp* shape) {
    Py_INCREF(dtype);
    return checked(
        PyArray_NewFromDescr(&PyArray_Type, dtype, rank, shape, nullptr, nullptr, 0, nullptr));
}

nb::object new_numpy_array(DType dtype, const graph::Dims& shape, const graph::Dims& byte_strides,
                           void* data, nb::handle owner, bool writeable) {
    numpy_dtype(dtype).inc_ref();  // NumPy takes this reference, and that to the owner
    nb::object array = checked(PyArray_NewFromDescr(
        &PyArray_Type, descriptor_of(dtype), shape.size(), shape.begin(), byte_strides.begin(),
        data, data && writeable ? NPY_ARRAY_WRITEABLE : 0, nullptr));
    if (data && PyArray_SetBaseObject(as_numpy(array), owner.inc_ref().ptr()) < 0)
        throw nb::python_error();
    return array;
}

}  // namespace frit::python
