#include "operators.hpp"

#include <array>

#include "ufunc.hpp"

namespace frit::python {
namespace {

using graph::Op;

struct Binary {
    Op op;
    const char* name;  ///< in Python's `operator` module
    const char* in_place_name = nullptr;
    int slot = 0;
    int in_place_slot = 0;
};

constexpr auto arithmetic = std::to_array<Binary>({
    {"add", "add", "iadd", Py_nb_add, Py_nb_inplace_add},
    {"subtract", "sub", "isub", Py_nb_subtract, Py_nb_inplace_subtract},
    {"multiply", "mul", "imul", Py_nb_multiply, Py_nb_inplace_multiply},
    {"divide", "truediv", "itruediv", Py_nb_true_divide, Py_nb_inplace_true_divide},
    {"floor_divide", "floordiv", "ifloordiv", Py_nb_floor_divide, Py_nb_inplace_floor_divide},
    {"remainder", "mod", "imod", Py_nb_remainder, Py_nb_inplace_remainder},
    {"bitwise_and", "and_", "iand", Py_nb_and, Py_nb_inplace_and},
    {"bitwise_or", "or_", "ior", Py_nb_or, Py_nb_inplace_or},
    {"bitwise_xor", "xor", "ixor", Py_nb_xor, Py_nb_inplace_xor},
    {"left_shift", "lshift", "ilshift", Py_nb_lshift, Py_nb_inplace_lshift},
    {"right_shift", "rshift", "irshift", Py_nb_rshift, Py_nb_inplace_rshift},
});

constexpr Binary power{"power", "pow", "ipow"};

// In the order of `Py_LT` to `Py_GE`.
constexpr auto comparisons = std::to_array<Binary>({
    {"less", "lt"},
    {"less_equal", "le"},
    {"equal", "eq"},
    {"not_equal", "ne"},
    {"greater", "gt"},
    {"greater_equal", "ge"},
});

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
            return on_host(which.op.c_name(), which.name, left, right);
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

template <std::size_t Row>
PyObject* unary(PyObject* operand) noexcept {
    return guarded([&] { return call_op(Op(Row), std::array{operand}); });
}

PyObject* divmod(PyObject* left, PyObject* right) noexcept {
    return guarded([&]() -> nb::object {
        try {
            const std::array operands{left, right};
            return nb::make_tuple(call_op("floor_divide", operands),
                                  call_op("remainder", operands));
        } catch (const Unsupported&) {
            return on_host("divmod", "divmod", left, right);
        }
    });
}

nb::object multiply_matrices(nb::handle left, nb::handle right, bool in_place) {
    for (const nb::handle operand : {left, right}) {
        if (array_in(operand) || operand.type().is(numpy().attr("ndarray")) ||
            PyList_Check(operand.ptr()))
            continue;
        return on_host("matmul", in_place ? "imatmul" : "matmul", left.ptr(), right.ptr());
    }
    const nb::object matmul = nb::module_::import_("frit._core").attr("numpy").attr("matmul");
    return matmul(left, right, in_place ? left : nb::none());
}

template <class Function>
PyType_Slot slot(int id, Function* function) {
    return {id, reinterpret_cast<void*>(function)};
}

template <std::size_t I>
void add_arithmetic(std::vector<PyType_Slot>& slots, bool with_in_place) {
    if constexpr (I < arithmetic.size()) {
        slots.push_back(slot(
            arithmetic[I].slot,
            +[](PyObject* a, PyObject* b) { return binary(arithmetic[I], a, b); }));
        if (with_in_place) {
            slots.push_back(slot(
                arithmetic[I].in_place_slot,
                +[](PyObject* a, PyObject* b) { return in_place(arithmetic[I], a, b); }));
        }
        add_arithmetic<I + 1>(slots, with_in_place);
    }
}

}  // namespace

std::vector<PyType_Slot> operator_slots(bool with_in_place) {
    std::vector<PyType_Slot> slots{
        slot(Py_nb_negative, unary<Op("negative").row()>),
        slot(Py_nb_positive, unary<Op("positive").row()>),
        slot(Py_nb_absolute, unary<Op("absolute").row()>),
        slot(Py_nb_invert, unary<Op("invert").row()>),
        slot(Py_nb_divmod, divmod),
        slot(
            Py_nb_power,
            +[](PyObject* a, PyObject* b, PyObject* modulus) {
                return modulus == Py_None ? binary(power, a, b) : Py_NewRef(Py_NotImplemented);
            }),
        slot(
            Py_nb_matrix_multiply,
            +[](PyObject* a, PyObject* b) {
                return guarded([&] { return multiply_matrices(a, b, false); });
            }),
        slot(
            Py_tp_richcompare,
            +[](PyObject* a, PyObject* b, int which) { return binary(comparisons[which], a, b); }),
    };
    add_arithmetic<0>(slots, with_in_place);
    if (with_in_place) {
        slots.push_back(slot(
            Py_nb_inplace_power,
            +[](PyObject* a, PyObject* b, PyObject*) { return in_place(power, a, b); }));
        slots.push_back(slot(
            Py_nb_inplace_matrix_multiply, +[](PyObject* a, PyObject* b) {
                return guarded([&] { return multiply_matrices(a, b, true); });
            }));
    }
    return slots;
}

}  // namespace frit::python
