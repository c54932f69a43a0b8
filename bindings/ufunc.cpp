#include "ufunc.hpp"

#include <algorithm>
#include <array>

#include "array/elementwise.hpp"
#include "support/text.hpp"

namespace frit::python {
namespace {

using graph::Op;

struct Ufunc {
    Op op;

    const char* name() const { return op.c_name(); }
};

class Inputs {
public:
    explicit Inputs(std::span<PyObject* const> objects) : count_(objects.size()) {
        for (std::size_t i = 0; i < count_; ++i) {
            const NDArray* array = array_in(objects[i]);
            inputs_[i] = array ? *array : operands_[i].emplace(objects[i]).input();
        }
    }

    std::span<const array::Input> all() const { return std::span(inputs_).first(count_); }

private:
    std::size_t count_;
    std::array<std::optional<Operand>, 2> operands_;
    std::array<array::Input, 2> inputs_{0, 0};
};

// The `out` of a call that has no other option; `None` if it has none.
nb::handle only_out(Op op, const nb::args& args, const nb::kwargs& kwargs) {
    const auto arity = static_cast<std::size_t>(op->arity);
    if (args.size() < arity || args.size() + kwargs.size() > arity + 1) throw Unsupported();
    if (args.size() > arity) return args[arity];
    if (kwargs.empty()) return Py_None;
    PyObject* out = PyDict_GetItemString(kwargs.ptr(), "out");
    if (!out) throw Unsupported();
    return PyTuple_Check(out) && PyTuple_GET_SIZE(out) == 1 ? PyTuple_GET_ITEM(out, 0) : out;
}

nb::object call(Op op, const nb::args& args, const nb::kwargs& kwargs) {
    try {
        const nb::handle out = only_out(op, args, kwargs);
        const std::span<PyObject* const> operands(PySequence_Fast_ITEMS(args.ptr()), op->arity);
        if (out.is_none()) {
            // `np.sqrt(2)` has no array in it, and so nothing for the device to do.
            const bool on_numbers =
                std::all_of(operands.begin(), operands.end(),
                            [](PyObject* each) { return number_in(each).has_value(); });
            return on_numbers ? numpy().attr(op.c_name())(*args) : call_op(op, operands);
        }
        const NDArray* target = array_in(out);
        if (!target || target->is_scalar()) throw Unsupported();
        call_op_into(op, operands, *target);
        return nb::borrow(out);
    } catch (const Unsupported&) {
        return fall_back(op.c_name(), numpy().attr(op.c_name()), args, kwargs);
    }
}

}  // namespace

nb::object call_op(Op op, std::span<PyObject* const> operands) {
    return wrap(array::apply(op, Inputs(operands).all()));
}

void call_op_into(Op op, std::span<PyObject* const> operands, const NDArray& out) {
    array::apply_into(op, Inputs(operands).all(), out);
}

nb::object array_ufunc(nb::handle ufunc, const nb::str& method, const nb::args& inputs,
                       const nb::kwargs& kwargs) {
    const nb::str name(ufunc.attr("__name__"));
    const bool plain = method.equal(nb::str("__call__"));
    const std::optional<Op> op = Op::find(name.c_str());
    if (plain && op && (*op)->is_ufunc && ufunc.is(numpy().attr(name))) {
        return call(*op, inputs, kwargs);
    }
    const std::string label = plain ? name.c_str() : text("{}.{}", name.c_str(), method.c_str());
    return fall_back(label.c_str(), ufunc.attr(method), inputs, kwargs);
}

void bind_ufuncs(const nb::module_& module) {
    nb::class_<Ufunc>(module, "_ufunc", "An elementwise function that runs on the device.")
        .def("__call__", [](const Ufunc& self, const nb::args& args,
                            const nb::kwargs& kwargs) { return call(self.op, args, kwargs); })
        .def("__repr__",
             [](const Ufunc& self) { return nb::str("<ufunc '{}'>").format(self.name()); })
        .def("__reduce__", &Ufunc::name)
        .def("__getattr__", [](const Ufunc& self, const nb::str& attribute) {
            return nb::module_::import_("frit._fallback")
                .attr("member")(self.name(), numpy().attr(self.name()), attribute);
        });
    for (std::size_t row = 0; row < graph::op_table.size(); ++row) {
        const Ufunc ufunc{Op(row)};
        if (ufunc.op->is_ufunc) module.attr(ufunc.name()) = nb::cast(ufunc, nb::rv_policy::copy);
    }
}

}  // namespace frit::python
