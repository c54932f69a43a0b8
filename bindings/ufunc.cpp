#include "ufunc.hpp"

#include <nanobind/stl/string.h>

#include <algorithm>
#include <array>

#include "array/algebra.hpp"
#include "array/core/promotion.hpp"
#include "array/writes.hpp"
#include "engine/registry.hpp"
#include "functions.hpp"
#include "indexing.hpp"
#include "ndarray/function.hpp"
#include "numpy/folds.hpp"

namespace frit::python {
namespace {

using graph::Op;

class Inputs {
public:
    explicit Inputs(std::span<PyObject* const> objects) : count_(objects.size()) {
        for (std::size_t i = 0; i < count_; ++i) {
            Array* array = array_object(objects[i]);
            inputs_[i] = array && !array->numpy() ? on_device(*array)
                                                  : operands_[i].emplace(objects[i]).input();
        }
    }

    std::span<const array::Input> all() const { return std::span(inputs_).first(count_); }

private:
    std::size_t count_;
    std::array<std::optional<Operand>, 2> operands_;
    std::array<array::Input, 2> inputs_{0, 0};
};

struct Options {
    Options(Op op, const Call& call) {
        const std::span<PyObject* const> args = call.positions();
        const auto arity = static_cast<std::size_t>(op->arity);
        if (args.size() < arity || args.size() > arity + 1) throw Unsupported();
        if (args.size() > arity) out = args[arity];
        for (std::size_t place = args.size(); place < call.values.size(); ++place) {
            const std::string_view name = call.name_at(place);
            const nb::handle value = call.values[place];
            if (name == "out" && args.size() == arity) {
                const bool wrapped = PyTuple_Check(value.ptr()) && nb::len(value) == 1;
                out = wrapped ? PyTuple_GET_ITEM(value.ptr(), 0) : value;
            } else if (name == "where") {
                mask = value.is(Py_True) ? nb::handle() : value;
            } else if (name == "dtype") {
                dtype = to_dtype(value);
            } else if (name == "casting" && value.equal(nb::str("unsafe"))) {
                unsafe = true;
            } else if (name != "subok" && !(name == "order" && value.equal(nb::str("K"))) &&
                       !(name == "casting" && value.equal(nb::str("same_kind")))) {
                throw Unsupported();
            }
        }
    }

    void check_cast(Op op, const char* what, DType from, DType to) const {
        if (unsafe || array::can_cast_within_kind(from, to)) return;
        throw TypeError(text("{}: cannot cast the {} from {} to {} with casting rule 'same_kind'",
                             op->name, what, graph::name_of(from), graph::name_of(to)));
    }

    nb::handle out = Py_None;
    nb::handle mask;
    std::optional<DType> dtype;
    bool unsafe = false;
};

NDArray apply_as(Op op, std::span<const array::Input> inputs, const Options& options) {
    const bool gives_bool =
        op->rule == graph::TypeRule::test || op->rule == graph::TypeRule::logical;
    if (!options.dtype || (gives_bool && options.dtype == DType::bool_))
        return array::apply(op, inputs);
    if (op == "absolute" && graph::is_complex(inputs[0].dtype())) throw Unsupported();
    std::vector<NDArray> cast;
    for (const array::Input& input : inputs) {
        const bool adapts = input.is_weak() && input.number().is_integer();
        options.check_cast(op, "input", adapts ? DType::uint8 : input.dtype(), *options.dtype);
        cast.push_back(array::as_array(engine::current_engine(), input, *options.dtype));
    }
    NDArray result = array::apply(op, std::vector<array::Input>(cast.begin(), cast.end()));
    if (result.dtype() != options.dtype) throw Unsupported();
    return result;
}

nb::object call_with(Op op, std::span<PyObject* const> operands, const Options& options) {
    const NDArray* target = array_in(options.out);
    if (!options.out.is_none() && (!target || target->is_scalar())) throw Unsupported();
    const Inputs given(operands);
    std::vector<array::Input> inputs(given.all().begin(), given.all().end());
    // An exponent that is masked out is no error.
    std::optional<NDArray> exponents;
    if (op == "power" && options.mask && inputs[1].array()) {
        inputs[1] = exponents.emplace(array::where(to_mask(options.mask), inputs[1], true));
    }
    NDArray result = apply_as(op, inputs, options);
    if (target) options.check_cast(op, "output", result.dtype(), target->dtype());
    const auto mask = options.mask ? std::optional(to_mask(options.mask)) : std::nullopt;
    if (!target) return wrap(mask ? array::where(*mask, result, false) : std::move(result));
    for (const Dims& shape : {result.shape(), mask ? mask->shape() : Dims()}) {
        if (array::broadcasts_to(shape, target->shape())) continue;
        throw ValueError(text("{}: an output of shape {} cannot hold a result of shape {}",
                              op->name, to_text(target->shape()), to_text(shape)));
    }
    mask ? array::assign_where(*target, *mask, result) : array::assign(*target, result);
    return nb::borrow(options.out);
}

nb::object call_ufunc(Op op, const Call& call) {
    const Options options(op, call);
    const std::span<PyObject* const> operands = call.values.first(op->arity);
    // `np.sqrt(2)` has no array in it, and so nothing for the device to do.
    const bool on_numbers = std::all_of(operands.begin(), operands.end(),
                                        [](PyObject* each) { return number_in(each).has_value(); });
    if (on_numbers && options.out.is_none() && !options.mask)
        return call.pass_to(numpy().attr(op.c_name()));
    if (call.values.size() == operands.size()) return call_op(op, operands);
    return call_with(op, operands, options);
}

nb::object reduce(Op op, const Arguments& a) {
    return wrap(reduce_for(op, to_array(a[0]), to_fold(a[1], a[2], a[4], a[6]), a[5], a[3]));
}

nb::object accumulate(Op op, const Arguments& a) {
    const NDArray array = to_array(a[0]);
    if (array.rank() == 0) throw TypeError("cannot accumulate on a scalar");
    return wrap(
        accumulate_for(op, array, array::normal_axis(to_integer(a[1]), array.rank()), a[2], a[3]));
}

nb::object outer(Op op, const Arguments& a) {
    if (op->arity != 2) throw ValueError("outer product only supported for binary functions");
    NDArray first = to_array(a[0]);
    const NDArray second = to_array(a[1]);
    for (int axis = 0; axis < second.rank(); ++axis) first = array::expand_dims(first, {-1});
    return wrap(array::apply(op, {first, second}));
}

nb::object at(Op op, const Arguments& a) {
    const NDArray* target = array_in(a[0]);
    if (!target || target->is_scalar() || op->arity != 2 || a[2].is_none()) throw Unsupported();
    const Operand operand(a[2]);
    const std::array<array::Input, 2> inputs{*target, operand.input()};
    // The kernel computes in the target's dtype.
    const DType dtype = target->dtype();
    const array::Signature signature = array::resolve(op, inputs);
    const bool adds = op == "add" || op == "subtract";
    const bool same_kind = graph::is_inexact(dtype) || graph::is_integer(signature.result);
    const bool rounds_alike = graph::is_floating(dtype) && (op == "maximum" || op == "minimum");
    if (signature.result != signature.computed_in || (graph::is_complex(dtype) && !adds) ||
        (signature.result != dtype && !((adds || rounds_alike) && same_kind &&
                                        array::can_cast_within_kind(signature.result, dtype)))) {
        throw Unsupported();
    }
    if (op == "power") array::refuse_negative_exponents(inputs[1], dtype);
    array::apply_at(op, *target, to_key(a[1]), inputs[1]);
    return nb::none();
}

struct Method {
    std::string_view name;
    std::string_view parameters;
    nb::object (*body)(Op, const Arguments&);
};

constexpr std::array methods{
    Method{"reduce", "array, axis=0, dtype?, out?, keepdims?, initial?, where?", reduce},
    Method{"accumulate", "array, axis=0, dtype?, out?", accumulate},
    Method{"outer", "a, b, *, out?", outer},
    Method{"at", "a, indices, b?", at},
};

// `None` for any other path.
nb::object ufunc_method(const std::string& path) {
    const std::size_t dot = path.find('.');
    const std::optional<Op> op = Op::find(path.substr(0, dot));
    for (const Method& method : methods) {
        if (!op || !(*op)->is_ufunc || method.name != path.substr(dot + 1)) continue;
        return Functions::make(
            path, method.parameters,
            [op, body = method.body](const Arguments& a) { return body(*op, a); });
    }
    return nb::none();
}

}  // namespace

nb::object call_op(Op op, std::span<PyObject* const> operands) {
    return wrap(array::apply(op, Inputs(operands).all()));
}

void call_op_into(Op op, std::span<PyObject* const> operands, const NDArray& out) {
    array::apply_into(op, Inputs(operands).all(), out);
}

void bind_ufuncs(const nb::module_& module) {
    module.attr("_ufunc_method") = nb::cpp_function(ufunc_method);
    for (std::size_t row = 0; row < graph::op_table.size(); ++row) {
        const Op op(row);
        if (!op->is_ufunc) continue;
        module.attr(op.c_name()) =
            make_function(Routine(op.c_name(), numpy().attr(op.c_name()),
                                  [op](const Call& call) { return call_ufunc(op, call); }));
    }
}

}  // namespace frit::python
