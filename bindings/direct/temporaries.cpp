#include "direct/temporaries.hpp"

#include <opcode.h>

#include <unordered_map>

#include "direct/direct.hpp"
#include "direct/strided_loops.hpp"
#include "errors.hpp"
#include "os/libraries.hpp"

namespace frit::python {
namespace {

// Below this, looking at the stack takes longer than a new array does.
constexpr npy_intp least_reused_bytes = 512 << 10;
constexpr int most_frames = 12;
constexpr int most_frames_of_python = 3;  // between its loop and an operator's slot

enum class Home : std::uint8_t { frit, python, pythons_loop, other };

Home home_of(void* address) {
    static auto& known = *new std::unordered_map<void*, Home>;
    if (const auto found = known.find(address); found != known.end()) return found->second;
    const os::CodePlace place = os::place_of_code(address);
    const auto is_beside = [&](auto function) {
        return place.library == os::place_of_code(reinterpret_cast<void*>(function)).library;
    };
    Home home = is_beside(home_of) ? Home::frit : Home::other;
    if (is_beside(PyNumber_Add)) {
        const bool is_loop =
            place.function && std::string_view(place.function) == "_PyEval_EvalFrameDefault";
        home = is_loop ? Home::pythons_loop : Home::python;
    }
    return known[address] = home;
}

bool runs_operator_instruction() {
    PyFrameObject* frame = PyEval_GetFrame();
    if (!frame || PyFrame_GetLasti(frame) < 0) return false;
    const nb::object code = nb::steal(reinterpret_cast<PyObject*>(PyFrame_GetCode(frame)));
    const nb::object bytes = checked(PyCode_GetCode(reinterpret_cast<PyCodeObject*>(code.ptr())));
    return static_cast<unsigned char>(PyBytes_AS_STRING(bytes.ptr())[PyFrame_GetLasti(frame)]) ==
           BINARY_OP;
}

// Compiled code can hold the only reference to an operand and go on using it.
bool is_called_by_pythons_loop() {
    std::array<void*, most_frames> frames{};
    int of_python = 0;
    for (void* frame : os::return_addresses(frames)) {
        const Home home = home_of(frame);
        if (home == Home::pythons_loop) return runs_operator_instruction();
        if (home == Home::other || (home == Home::frit && of_python > 0)) return false;
        if (home == Home::python && ++of_python > most_frames_of_python) return false;
    }
    return false;
}

bool has_one_reference(PyObject* object) {
#if PY_VERSION_HEX >= 0x030E0000
    return PyUnstable_Object_IsUniqueReferencedTemporary(object);
#else
    return Py_REFCNT(object) == 1;
#endif
}

bool is_spare(PyObject* object) {
    Array* array = has_one_reference(object) ? host_array(object) : nullptr;
    return array && !has_weak_references(object) &&
           PyArray_NBYTES(array->numpy()) >= least_reused_bytes && array->storage->has_one_view() &&
           !PyArray_BASE(array->numpy()) && PyArray_ISCARRAY(array->numpy()) &&
           !array->storage->is_shared();
}

// Whether the result has the shape, the order and the dtype of `spare`.
bool suits(const Routine& routine, PyArrayObject* spare, PyObject* other) {
    const int type = PyArray_TYPE(spare);
    const PyArray_Descr* result =
        type <= NPY_CDOUBLE ? routine.loops.by_type[type].result : nullptr;
    if (!result || result->type_num != type) return false;
    if (const Array* array = host_array(other)) {
        PyArrayObject* host = array->numpy();
        const bool is_in_order =
            PyArray_IS_C_CONTIGUOUS(host) || PyArray_NDIM(host) == 1 ||
            (PyArray_NDIM(host) == 2 && PyArray_STRIDE(host, 1) == PyArray_ITEMSIZE(host));
        return PyArray_DESCR(host) == PyArray_DESCR(spare) && have_same_shape(host, spare) &&
               is_in_order;
    }
    return (type != NPY_BOOL && PyLong_CheckExact(other)) ||
           (type == NPY_DOUBLE && is_float64(other)) ||
           (type == NPY_FLOAT && PyFloat_CheckExact(other));
}

}  // namespace

nb::object reuse_temporary(const Routine& routine, const Call& call) {
    if (!routine.ufunc || routine.access != Access::reads || call.values.size() != 2) return {};
    for (const int side : {0, 1}) {
        PyObject* spare = call.values[side];
        if (!is_spare(spare) ||
            !suits(routine, array_object(spare)->numpy(), call.values[1 - side]))
            continue;
        if (!is_called_by_pythons_loop()) return {};
        if (nb::object result = run_strided_loop(routine, call, spare, true)) return result;
        const auto unwrapped = [](PyObject* operand) {
            Array* array = array_object(operand);
            return array ? array->storage->on_host(*array) : nb::borrow(operand);
        };
        array_object(spare)->storage->note_host_write();
        const std::array hosts{unwrapped(call.values[0]), unwrapped(call.values[1]),
                               unwrapped(spare)};
        call_vector(routine.ufunc,
                    std::array{hosts[0].ptr(), hosts[1].ptr(), hosts[2].ptr()}.data(), 3);
        return nb::borrow(spare);
    }
    return {};
}

}  // namespace frit::python
