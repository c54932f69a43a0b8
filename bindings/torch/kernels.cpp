#include "torch/kernels.hpp"

#include "aten/forms.hpp"
#include "convert.hpp"
#include "engine/engine.hpp"
#include "engine/registry.hpp"
#include "torch/tensors.hpp"

namespace frit::python::torch {
namespace {

using aten::Argument;

std::optional<Number> python_number(nb::handle object) {
    PyObject* raw = object.ptr();
    if (PyBool_Check(raw)) return Number(raw == Py_True);
    if (PyFloat_Check(raw)) return Number(PyFloat_AS_DOUBLE(raw));
    return PyLong_Check(raw) || PyComplex_Check(raw) ? number_in(object) : std::nullopt;
}

Argument from_tensor(nb::handle tensor, const aten::Operator& op, bool is_in_list) {
    const Described given(tensor);
    if (given.is_on_device()) {
        const bool may_have_flags =
            graph::is_complex(given.dtype()) || op.has(aten::Operator::sees_negation);
        return {may_have_flags ? with_flags_of(tensor, given.array()) : given.array()};
    }
    if (given.layout().rank() == 0)
        return {python_number(tensor.attr("item")())->with_dtype(given.dtype())};
    aten::require(is_in_list && op.has(aten::Operator::takes_host_indices));
    return {uploaded(tensor)};
}

Argument to_argument(nb::handle object, const aten::Operator& op, bool is_in_list = false) {
    PyObject* raw = object.ptr();
    if (is_tensor(object)) return from_tensor(object, op, is_in_list);
    if (raw == Py_None) return {};
    if (const std::optional<Number> number = python_number(object)) return {*number};
    if (PyList_Check(raw) || PyTuple_Check(raw)) {
        Argument::List items;
        items.reserve(PySequence_Fast_GET_SIZE(raw));
        for (const nb::handle item : object) items.push_back(to_argument(item, op, true));
        return {std::move(items)};
    }
    if (PyUnicode_Check(raw)) return {std::string(nb::borrow<nb::str>(object).c_str())};
    if (PyDict_GetItem(library.dtypes.ptr(), raw)) return {dtype_for(object)};
    if (PyObject* name = PyDict_GetItem(library.names.ptr(), raw)) return to_argument(name, op);
    const nb::object plain = library.plain_argument(object);
    if (PyUnicode_Check(plain.ptr())) library.names[object] = plain;
    return to_argument(plain, op);
}

nb::object to_python(const Argument& result, bool keeps_layout) {
    if (result.array()) return new_tensor(aten::for_new_tensor(*result.array(), keeps_layout));
    if (!result.number()) return nb::none();
    const Number& number = *result.number();
    switch (number.category()) {
        case Category::boolean: return nb::bool_(number.integer() != 0);
        case Category::floating: return nb::float_(number.real());
        case Category::complex:
            return checked(PyComplex_FromDoubles(number.real(), number.imaginary()));
        default: return nb::int_(static_cast<std::int64_t>(number.integer()));
    }
}

/// One call of a kernel.
class Invocation {
public:
    Invocation(const Kernel& kernel, const nb::args& positions, const nb::kwargs& keywords)
        : kernel_(kernel), positions_(positions), keywords_(keywords) {}

    /// Computes the results, and checks that they can be written.
    void prepare() {
        arguments_.reserve(kernel_.names.size());
        for (std::size_t place = 0; place < kernel_.names.size(); ++place)
            arguments_.push_back(to_argument(given(place), *kernel_.op));
        // An optimiser's step is many such calls, and a flush among them would split its fusion.
        if (kernel_.is_foreach) batch_.emplace(engine::current_engine());
        results_ = kernel_.is_foreach ? aten::for_each(*kernel_.op, arguments_)
                                      : kernel_.op->kernel(aten::Arguments(arguments_));
        for (std::size_t i = 0; i < written_count(); ++i) {
            const NDArray& result = *results_.all[i].array();
            aten::require(target(i).array() &&
                          aten::may_write(*kernel_.op, result.dtype(), *target(i).array()));
            if (kernel_.resizes && target(i).array()->shape() != result.shape())
                resize(i, result.shape());
            aten::require(target(i).array()->shape() == result.shape());
        }
    }

    nb::object finish() {
        if (kernel_.is_foreach && written_count() > 0) {
            aten::write_each(*kernel_.op, arguments_, results_);
            library.note_writes(given(0));
            return nb::none();
        }
        for (std::size_t i = 0; i < written_count(); ++i) {
            const nb::handle tensor = given(kernel_.written[i]);
            NDArray result = *results_.all[i].array();
            if (graph::is_complex(target(i).array()->dtype()))
                result = with_flags_of(tensor, result);
            aten::write(Described(tensor).array(), result,
                        kernel_.op->has(aten::Operator::changes_some));
        }
        if (results_.all.empty()) return nb::none();
        const auto returned = [&](std::size_t i) {
            return i < written_count() ? nb::borrow(given(kernel_.written[i]))
                                       : to_python(results_.all[i], results_.keeps_layout);
        };
        if (results_.all.size() == 1 && !kernel_.is_foreach) return returned(0);
        nb::list all;
        for (std::size_t i = 0; i < results_.all.size(); ++i) all.append(returned(i));
        return kernel_.is_foreach ? nb::object(all) : nb::tuple(all);
    }

private:
    nb::handle given(std::size_t place) const {
        if (place < positions_.size()) return PyTuple_GET_ITEM(positions_.ptr(), place);
        PyObject* named = PyDict_GetItem(keywords_.ptr(), kernel_.names[place].ptr());
        return named ? nb::handle(named) : nb::handle(kernel_.defaults[place]);
    }

    std::size_t written_count() const { return kernel_.written.empty() ? 0 : results_.all.size(); }

    const Argument& target(std::size_t result) const {
        return kernel_.is_foreach ? arguments_[0].list()->at(result)
                                  : arguments_[kernel_.written.at(result)];
    }

    void resize(std::size_t result, const Dims& shape) {
        const int place = kernel_.written[result];
        given(place).attr("resize_")(to_tuple(shape));
        arguments_[place] = to_argument(given(place), *kernel_.op);
    }

    const Kernel& kernel_;
    const nb::args& positions_;
    const nb::kwargs& keywords_;
    Argument::List arguments_;
    aten::Results results_;
    std::optional<engine::PendingLimits::Batch> batch_;
};

template <class Body>
bool is_declined(const Body& body) {
    try {
        body();
        return false;
    } catch (const ValueError&) {
        return true;
    } catch (const TypeError&) {
        return true;
    } catch (const IndexError&) {
        return true;
    } catch (const OverflowError&) {
        return true;
    }
}

}  // namespace

DType dtype_for(nb::handle dtype) {
    return static_cast<DType>(nb::cast<int>(library.dtypes[dtype]));
}

nb::object Kernel::operator()(const nb::args& positions, const nb::kwargs& keywords) const {
    try {
        Invocation invocation(*this, positions, keywords);
        if (!is_declined([&] { invocation.prepare(); })) return invocation.finish();
    } catch (const MemoryError& error) {
        PyErr_SetString(library.out_of_memory.ptr(), error.what());
        throw nb::python_error();
    }
    return checked(PyObject_Call(fallback.ptr(), positions.ptr(), keywords.ptr()));
}

}  // namespace frit::python::torch
