#include "ndarray/operators.hpp"

#include <array>
#include <map>

#include "../indexing.hpp"
#include "direct/direct.hpp"
#include "direct/inner_loops.hpp"
#include "line_profile.hpp"
#include "ndarray/exposure.hpp"
#include "ndarray/function.hpp"
#include "operator_table.hpp"
#include "placement/deferred_calls.hpp"
#include "ufunc.hpp"

namespace frit::python {
namespace {

using graph::Op;

// `name` is for messages, and `function` is in Python's `operator` module. The routine is never
// destroyed.
const Routine* make_operator(const char* name, const char* function, Routine::Body body,
                             Access access = Access::reads) {
    const nb::module_ module = std::string_view(function) == "divmod"
                                   ? nb::module_::import_("builtins")
                                   : nb::module_::import_("operator");
    auto* routine = new Routine(name, module.attr(function), std::move(body));
    routine->is_operator = true;
    routine->access = access;
    if (routine->name == "indexing") routine->estimate = selection_size;
    if (routine->name == "indexing" || routine->name == "divmod") return routine;
    if (routine->flow == Flow::product && access == Access::writes) return routine;
    // `**` has short cuts of its own.
    routine->loops = inner_loops_of(numpy().attr(routine->is_power ? "square" : name));
    if (!routine->is_power && routine->flow == Flow::fused) routine->ufunc = numpy().attr(name);
    return routine;
}

nb::object run_operator(const Routine& routine, std::initializer_list<PyObject*> operands) {
    const Call call{std::span(operands.begin(), operands.size())};
    const LineTimer timer;
    if (nb::object result = call_on_deferred(routine, call)) return result;
    if (nb::object result = call_directly(routine, call)) return result;
    const Caller caller = caller_using(call.values[0], call.values.back());
    if (caller == Caller::user || caller == Caller::unaware) withdraw_now_and_then(call.values);
    return route(routine, call, caller);
}

// By NumPy's convention, such a type wants its own reflected operator to be called.
bool leads(nb::handle operand) {
    if (state_of(operand) || is_float64(operand.ptr()) || PyLong_Check(operand.ptr()) ||
        PyFloat_Check(operand.ptr()) || is_numpy_array(operand) || is_numpy_scalar(operand))
        return false;
    return nb::getattr(operand.type(), "__array_ufunc__", Py_True).is_none() ||
           wraps_arrays(operand);
}

// As with NumPy's scalars, `n * [0]` and `"-" * n` repeat the sequence.
bool repeats_sequence(PyObject* count, PyObject* other) {
    const bool is_sequence = PyList_Check(other) || PyTuple_Check(other) || PyUnicode_Check(other);
    return is_sequence && array_object(count) && array_object(count)->is_scalar;
}

nb::object run_binary(const Routine& routine, PyObject* left, PyObject* right) {
    if (leads(left) || leads(right)) return nb::not_implemented();
    return run_operator(routine, {left, right});
}

// NumPy's `** 2` is `square`, whose result for bools has another dtype than that of `power`.
bool squares_bools(Op op, const Call& call) {
    const Array* base = op == "power" ? array_object(call.values[0]) : nullptr;
    return base && !base->is_scalar && PyLong_CheckExact(call.values[1]) &&
           nb::handle(call.values[1]).equal(nb::int_(2)) &&
           nb::handle(call.values[0]).attr("dtype").equal(numpy_dtype(DType::bool_));
}

PyObject* binary(const Binary& which, PyObject* left, PyObject* right) noexcept {
    return guarded([&]() -> nb::object {
        if (which.op == "multiply" &&
            (repeats_sequence(left, right) || repeats_sequence(right, left))) {
            return nb::not_implemented();
        }
        static std::array<const Routine*, graph::op_table.size()> routines{};
        const Routine*& routine = routines[which.op.row()];
        if (!routine) {
            routine =
                make_operator(which.op.c_name(), which.name, [op = which.op](const Call& call) {
                    return squares_bools(op, call) ? call_op("square", call.values.first(1))
                                                   : call_op(op, call.values);
                });
        }
        return run_binary(*routine, left, right);
    });
}

PyObject* in_place(const Binary& which, PyObject* left, PyObject* right) noexcept {
    return guarded([&] {
        static std::array<const Routine*, graph::op_table.size()> routines{};
        const Routine*& routine = routines[which.op.row()];
        const auto body = [op = which.op](const Call& call) {
            call_op_into(op, call.values, *array_in(call.values[0]));
            return nb::borrow(call.values[0]);
        };
        if (!routine)
            routine = make_operator(which.op.c_name(), which.in_place_name, body, Access::writes);
        return run_operator(*routine, {left, right});
    });
}

PyObject* unary(Op op, PyObject* operand) noexcept {
    return guarded([&] {
        static std::array<const Routine*, graph::op_table.size()> routines{};
        const Routine*& routine = routines[op.row()];
        if (!routine) {
            const std::string function(op == "invert" ? op->name : op->name.substr(0, 3));
            routine = make_operator(op.c_name(), function.c_str(),
                                    [op](const Call& call) { return call_op(op, call.values); });
        }
        return run_operator(*routine, {operand});
    });
}

PyObject* divmod(PyObject* left, PyObject* right) noexcept {
    return guarded([&] {
        static const Routine* routine = nullptr;
        const auto body = [](const Call& call) -> nb::object {
            return nb::make_tuple(call_op("floor_divide", call.values),
                                  call_op("remainder", call.values));
        };
        if (!routine) routine = make_operator("divmod", "divmod", body);
        return run_binary(*routine, left, right);
    });
}

nb::object product_of_matrices(std::span<PyObject* const> operands) {
    for (PyObject* operand : operands) {
        if (!array_object(operand) && !is_numpy_array(operand) && !PyList_Check(operand))
            throw Unsupported();
    }
    static nb::handle matmul;
    if (!matmul) matmul = nb::object(device_functions.attr("matmul")).release();
    return routine_of(matmul)->on_device({operands});
}

PyObject* multiply_matrices(PyObject* left, PyObject* right) noexcept {
    return guarded([&] {
        static const Routine* routine = nullptr;
        const auto body = [](const Call& call) { return product_of_matrices(call.values); };
        if (!routine) routine = make_operator("matmul", "matmul", body);
        return run_binary(*routine, left, right);
    });
}

PyObject* multiply_matrices_in_place(PyObject* left, PyObject* right) noexcept {
    return guarded([&] {
        static const Routine* routine = nullptr;
        const auto body = [](const Call& call) {
            return product_of_matrices(std::array{call.values[0], call.values[1], call.values[0]});
        };
        if (!routine) routine = make_operator("matmul", "imatmul", body, Access::writes);
        return run_operator(*routine, {left, right});
    });
}

// Only a view costs nothing. So a loop over elements brings their array to the host.
void count_element(PyObject* self, PyObject* key) {
    Array& array = *array_object(self);
    if (array.numpy()) return;
    const Caller caller = current_caller();
    if (caller != Caller::frit && caller != Caller::duck && selects_element(key, array.rank()))
        count_host_access(array, array.item_size());
}

PyObject* subscript(PyObject* self, PyObject* key) noexcept {
    return guarded([&] {
        const LineTimer timer;
        if (nb::object result = get_directly(self, key)) return result;
        static std::array<const Routine*, 2> routines{};
        const bool is_basic = is_basic_key(key);
        const Routine*& routine = routines[is_basic];
        const auto body = [](const Call& call) { return get_item(call.values[0], call.values[1]); };
        if (!routine) {
            routine = make_operator("indexing", "getitem", body,
                                    is_basic ? Access::views : Access::gathers);
        }
        if (is_basic) count_element(self, key);
        return run_operator(*routine, {self, key});
    });
}

int assign_subscript(PyObject* self, PyObject* key, PyObject* value) noexcept {
    return guarded_status([&] {
        if (!value) throw ValueError("cannot delete array elements");
        const LineTimer timer;
        if (assign_deferred(self, key, value) || set_directly(self, key, value)) return 0;
        static const Routine* routine = nullptr;
        const auto body = [](const Call& call) -> nb::object {
            set_item(call.values[0], call.values[1], call.values[2]);
            return nb::none();
        };
        if (!routine) routine = make_operator("indexing", "setitem", body, Access::writes);
        run_operator(*routine, {self, key, value});
        return 0;
    });
}

// The array API has arrays without axes in place of scalars, and its libraries assign to them.
int assign_to_scalar(PyObject* self, PyObject* key, PyObject* value) noexcept {
    return guarded_status([&] {
        if (!value || current_caller() != Caller::duck)
            throw TypeError("a scalar does not support item assignment");
        const nb::object copy = device_functions.attr("array")(nb::handle(self));
        copy[key] = nb::handle(value);
        rebind(*array_object(self), own_array(nb::object(copy[nb::tuple()])));
        return 0;
    });
}

// Each loop over an array ends in this error, for which a C++ exception would take 10 µs.
PyObject* item_at(PyObject* self, Py_ssize_t place) noexcept {
    return guarded([&] {
        if (nb::object element = get_directly(self, place)) return element;
        const Dims shape = array_object(self)->shape();
        if (shape.empty() || place < shape[0])
            return checked(subscript(self, nb::int_(place).ptr()));
        return nb::steal(PyErr_Format(PyExc_IndexError,
                                      "index %zd is out of bounds for axis 0 with size %zd", place,
                                      shape[0]));
    });
}

}  // namespace

std::vector<PyType_Slot> operator_slots(bool is_mutable) {
    std::vector<PyType_Slot> slots = slots_calling<unary, binary, in_place>(is_mutable);
    slots.insert(slots.end(),
                 {slot(Py_nb_divmod, divmod), slot(Py_nb_matrix_multiply, multiply_matrices),
                  slot(Py_mp_subscript, subscript),
                  slot(Py_mp_ass_subscript, is_mutable ? assign_subscript : assign_to_scalar)});
    if (!is_mutable) return slots;
    slots.insert(slots.end(), {slot(Py_nb_inplace_matrix_multiply, multiply_matrices_in_place),
                               slot(Py_sq_item, item_at)});
    return slots;
}

}  // namespace frit::python
