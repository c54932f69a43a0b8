#include "operators.hpp"

#include <array>

#include "operator_table.hpp"
#include "ufunc.hpp"

namespace frit::python {
namespace {

using graph::Op;

nb::object on_host(const char* label, const char* name, PyObject* left, PyObject* right) {
    for (const nb::handle operand : {left, right}) {
        // By NumPy's convention, this type wants its own reflected operator to be called.
        if (nb::getattr(operand.type(), "__array_ufunc__", Py_True).is_none()) {
            return nb::not_implemented();
        }
    }
    const char* module = std::string_view(name) == "divmod" ? "builtins" : "operator";
    return fall_back(label, nb::module_::import_(module).attr(name),
                     nb::make_tuple(nb::handle(left), nb::handle(right)));
}

// Not for an operator in place, which must write to its left operand.
nb::object by_other(const char* label, const char* name, PyObject* left, PyObject* right) {
    if (wraps_arrays(left) || wraps_arrays(right)) return nb::not_implemented();
    return on_host(label, name, left, right);
}

// As with NumPy's scalars, `n * [0]` and `"-" * n` repeat the sequence.
bool repeats_sequence(PyObject* count, PyObject* other) {
    const bool is_sequence = PyList_Check(other) || PyTuple_Check(other) || PyUnicode_Check(other);
    return is_sequence && array_in(count) && array_in(count)->is_scalar();
}

PyObject* binary(const Binary& which, PyObject* left, PyObject* right) noexcept {
    return guarded([&]() -> nb::object {
        if (which.op == "multiply" &&
            (repeats_sequence(left, right) || repeats_sequence(right, left))) {
            return nb::not_implemented();
        }
        try {
            return call_op(which.op, std::array{left, right});
        } catch (const Unsupported&) {
            return by_other(which.op.c_name(), which.name, left, right);
        }
    });
}

PyObject* in_place(const Binary& which, PyObject* left, PyObject* right) noexcept {
    return guarded([&]() -> nb::object {
        try {
            call_op_into(which.op, std::array{left, right}, *array_in(left));
            return nb::borrow(left);
        } catch (const Unsupported&) {
            return on_host(which.op.c_name(), which.in_place_name, left, right);
        }
    });
}

PyObject* unary(Op op, PyObject* operand) noexcept {
    return guarded([&] { return call_op(op, std::array{operand}); });
}

PyObject* divmod(PyObject* left, PyObject* right) noexcept {
    return guarded([&]() -> nb::object {
        try {
            const std::array operands{left, right};
            return nb::make_tuple(call_op("floor_divide", operands),
                                  call_op("remainder", operands));
        } catch (const Unsupported&) {
            return by_other("divmod", "divmod", left, right);
        }
    });
}

nb::object multiply_matrices(nb::handle left, nb::handle right, bool in_place) {
    for (const nb::handle operand : {left, right}) {
        if (array_in(operand) || operand.type().is(numpy().attr("ndarray")) ||
            PyList_Check(operand.ptr()))
            continue;
        return in_place ? on_host("matmul", "imatmul", left.ptr(), right.ptr())
                        : by_other("matmul", "matmul", left.ptr(), right.ptr());
    }
    const nb::object matmul = nb::module_::import_("frit._core").attr("numpy").attr("matmul");
    return matmul(left, right, in_place ? left : nb::none());
}

}  // namespace

std::vector<PyType_Slot> operator_slots(bool with_in_place) {
    std::vector<PyType_Slot> slots = slots_calling<unary, binary, in_place>(with_in_place);
    slots.push_back(slot(Py_nb_divmod, divmod));
    slots.push_back(slot(
        Py_nb_matrix_multiply, +[](PyObject* a, PyObject* b) {
            return guarded([&] { return multiply_matrices(a, b, false); });
        }));
    if (with_in_place) {
        slots.push_back(slot(
            Py_nb_inplace_matrix_multiply, +[](PyObject* a, PyObject* b) {
                return guarded([&] { return multiply_matrices(a, b, true); });
            }));
    }
    return slots;
}

}  // namespace frit::python
