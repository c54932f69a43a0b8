#include "opencl/arguments.hpp"

#include <cmath>
#include <cstring>

#include "convert.hpp"
#include "interop/lending.hpp"
#include "opencl/host.hpp"
#include "support/text.hpp"

namespace frit::python {
namespace {

using cl::detail::Foreign;
using Given = cl::detail::Number;

// No device takes more by value, so a host array that is passed by mistake is not copied.
constexpr std::size_t most_value_bytes = std::size_t{64} << 10;

// A code of the buffer protocol.
std::optional<DType> dtype_of_code(char code) {
    switch (code) {
        case '?': return DType::bool_;
        case 'b': return DType::int8;
        case 'h': return DType::int16;
        case 'i': return DType::int32;
        case 'l':
        case 'q': return DType::int64;
        case 'B': return DType::uint8;
        case 'H': return DType::uint16;
        case 'I': return DType::uint32;
        case 'L':
        case 'Q': return DType::uint64;
        case 'e': return DType::float16;
        case 'f': return DType::float32;
        case 'd': return DType::float64;
        default: return std::nullopt;
    }
}

struct Contents {
    std::optional<DType> element;  ///< if all are numbers of one type
    bool is_complex = false;
    bool is_struct = false;
    bool is_foreign = false;  ///< objects, text, or the other byte order
};

Contents contents_of(std::string_view format) {
    Contents contents;
    bool mixed = false;
    bool in_name = false;
    for (const char code : format) {
        if (code == ':') in_name = !in_name;
        if (in_name) continue;
        if (const auto dtype = dtype_of_code(code)) {
            mixed |= contents.element && contents.element != dtype;
            contents.element = dtype;
        } else {
            contents.is_complex |= code == 'Z';
            contents.is_struct |= code == 'T';
            contents.is_foreign |= std::string_view(">!Owg").find(code) != std::string_view::npos;
        }
    }
    if (mixed) contents.element.reset();
    return contents;
}

template <class T>
Given load(const void* start) {
    T value;
    std::memcpy(&value, start, sizeof value);
    return Given::of(value);
}

Given number_at(const char* start, DType dtype) {
    switch (dtype) {
        case DType::bool_:
        case DType::uint8: return load<std::uint8_t>(start);
        case DType::int8: return load<std::int8_t>(start);
        case DType::int16: return load<std::int16_t>(start);
        case DType::int32: return load<std::int32_t>(start);
        case DType::int64: return load<std::int64_t>(start);
        case DType::uint16: return load<std::uint16_t>(start);
        case DType::uint32: return load<std::uint32_t>(start);
        case DType::uint64: return load<std::uint64_t>(start);
        case DType::float32: return load<float>(start);
        case DType::float64: return load<double>(start);
        default:
            return {.form = Given::Form::real, .real = PyFloat_Unpack2(start, 1), .type = dtype};
    }
}

cl::Argument from_buffer(nb::handle object) {
    std::optional<BufferView> view;
    try {
        view.emplace(object, PyBUF_ANY_CONTIGUOUS | PyBUF_FORMAT);
    } catch (const nb::python_error&) {
        return Foreign{a_type(object) + " that is no contiguous run of numbers"};
    }
    const Py_buffer& buffer = view->get();
    const auto* start = static_cast<const char*>(buffer.buf);
    Contents contents = contents_of(buffer.format ? buffer.format : "B");
    if (contents.is_foreign || view->size() > most_value_bytes) {
        return Foreign{text("{} of {} bytes with the format {}", a_type(object), view->size(),
                            buffer.format ? buffer.format : "B")};
    }
    const std::size_t part = contents.element ? cl::NumberType{*contents.element}.size() : 0;
    if (buffer.ndim == 0 && !contents.is_struct &&
        part * (contents.is_complex ? 2 : 1) == view->size() && part > 0) {
        Given number = number_at(start, *contents.element);
        if (contents.is_complex) {
            number.form = Given::Form::complex;
            number.imaginary = number_at(start + part, *contents.element).real;
        }
        return number;
    }
    // Plain bytes, as from `struct.pack`, may hold anything.
    if (contents.element == DType::uint8 && !contents.is_struct) contents.element.reset();
    return cl::detail::Bytes{{start, view->size()}, contents.element};
}

Given from_integer(PyObject* integer) {
    int overflow = 0;
    Given number = Given::of(PyLong_AsLongLongAndOverflow(integer, &overflow));
    if (overflow != 0) {
        number = Given::of(PyLong_AsUnsignedLongLong(integer));
        if (PyErr_Occurred()) {
            PyErr_Clear();
            number = {.form = Given::Form::huge_integer, .real = PyLong_AsDouble(integer)};
            if (PyErr_Occurred()) number.real = overflow * HUGE_VAL;
            PyErr_Clear();
        }
    }
    number.type.reset();
    return number;
}

std::optional<Given> python_number(PyObject* object) {
    if (PyLong_Check(object)) return from_integer(object);
    if (PyFloat_Check(object))
        return Given{.form = Given::Form::real, .real = PyFloat_AS_DOUBLE(object)};
    if (!PyComplex_Check(object)) return std::nullopt;
    return Given{.form = Given::Form::complex,
                 .real = PyComplex_RealAsDouble(object),
                 .imaginary = PyComplex_ImagAsDouble(object)};
}

}  // namespace

cl::Argument to_argument(nb::handle object) {
    if (const auto* memory = instance<cl::Memory>(object)) return *memory;
    // Some of NumPy's scalars are Python numbers too, but have a size.
    if (PyObject_CheckBuffer(object.ptr()) && !array_object(object)) {
        if (const auto* shared = instance<cl::Svm>(object)) return *shared;
        return from_buffer(object);
    }
    if (const auto number = python_number(object.ptr())) return *number;
    if (object.is_none()) return nullptr;
    if (Array* array = array_object(object)) return loanable(*array);
    if (const auto* local = instance<cl::LocalMemory>(object)) return *local;
    if (const auto* sampler = instance<cl::Sampler>(object)) return *sampler;
    if (const auto* queue = instance<CommandQueue>(object)) return queue->use();
    return Foreign{a_type(object)};
}

std::vector<cl::Argument> to_arguments(PyObject* tuple, Py_ssize_t first) {
    std::vector<cl::Argument> arguments;
    arguments.reserve(std::max<Py_ssize_t>(PyTuple_GET_SIZE(tuple) - first, 0));
    for (Py_ssize_t i = first; i < PyTuple_GET_SIZE(tuple); ++i) {
        // The usual ones are made in place.
        PyObject* object = PyTuple_GET_ITEM(tuple, i);
        if (PyFloat_CheckExact(object) || PyLong_CheckExact(object)) {
            arguments.emplace_back(*python_number(object));
        } else if (const auto* memory = instance<cl::Memory>(object)) {
            arguments.emplace_back(*memory);
        } else {
            arguments.push_back(to_argument(object));
        }
    }
    return arguments;
}

std::optional<cl::NumberType> to_number_type(nb::handle dtype) {
    if (dtype.is_none()) return std::nullopt;
    const char code = nb::cast<const char*>(numpy().attr("dtype")(dtype).attr("char"))[0];
    if (code == 'F' || code == 'D')
        return cl::NumberType{code == 'F' ? DType::float32 : DType::float64, 2};
    if (const auto element = dtype_of_code(code)) return cl::NumberType{*element};
    return std::nullopt;
}

}  // namespace frit::python
