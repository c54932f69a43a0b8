#include "direct/shortcuts.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include "direct/direct.hpp"
#include "direct/inner_loops.hpp"
#include "direct/spares.hpp"
#include "direct/strided_loops.hpp"
#include "errors.hpp"

namespace frit::python {
namespace {

PyObject* only_argument(const Call& call) {
    return call.values.size() == 1 && !call.names ? call.values[0] : Py_None;
}

// Null unless it is small, and in C order.
PyArrayObject* only_dense_array(const Call& call) {
    PyArrayObject* host = plain_array(only_argument(call));
    const bool suits =
        host && PyArray_IS_C_CONTIGUOUS(host) && element_count(host) <= most_direct_elements;
    return suits ? host : nullptr;
}

std::span<PyObject* const> items_in(PyObject* const& nest) {
    if (!PyList_CheckExact(nest) && !PyTuple_CheckExact(nest)) return {&nest, 1};
    return {PySequence_Fast_ITEMS(nest), static_cast<std::size_t>(Py_SIZE(nest))};
}

/// A small shape that Python's integers give.
struct GivenShape {
    /// With a `total`, one extent may be -1.
    bool read(std::span<PyObject* const> items, npy_intp total = 0) {
        if (items.empty() || items.size() > extents.size()) return false;
        npy_intp* unknown = nullptr;
        for (PyObject* item : items) {
            npy_intp& extent = extents[rank++] = plain_integer(item).value_or(0);
            if (extent == -1 && total > 0 && !unknown) *(unknown = &extent) = 1;
            if (extent < 1 || extent > most_direct_elements) return false;
            count *= extent;
        }
        if (unknown) count *= * unknown = total / count;
        return count <= most_direct_elements && (total == 0 || count == total);
    }

    std::array<npy_intp, 4> extents{};
    int rank = 0;
    npy_intp count = 1;
};

nb::object copy_of(const Routine& /*routine*/, const Call& call, bool /*at_any_size*/) {
    PyArrayObject* source = only_dense_array(call);
    if (!source || element_count(source) == 0) return {};
    nb::object copy =
        new_host_array(PyArray_DESCR(source), PyArray_NDIM(source), PyArray_DIMS(source));
    std::memcpy(elements_of(copy), PyArray_DATA(source),
                element_count(source) * PyArray_ITEMSIZE(source));
    return copy;
}

nb::object sorted_copy(const Routine& routine, const Call& call, bool at_any_size) {
    nb::object copy = routine.is_method ? nb::object() : copy_of(routine, call, at_any_size);
    if (!copy) return {};
    const nb::object host = array_object(copy)->host;
    if (or_sleep_for_good([&] { return PyArray_Sort(as_numpy(host), -1, NPY_QUICKSORT); }) < 0)
        throw nb::python_error();
    return copy;
}

// As in `np.array([x, y])`.
nb::object array_of(const Routine& routine, const Call& call, bool at_any_size) {
    PyObject* given = only_argument(call);
    if (routine.converts && host_array(given)) return nb::borrow(given);
    if (!PyList_CheckExact(given) && !PyTuple_CheckExact(given))
        return routine.converts ? nb::object() : copy_of(routine, call, at_any_size);
    const std::span items = items_in(given);
    const npy_intp count = std::ssize(items);
    if (!std::ranges::all_of(items, is_float64)) return {};
    nb::object made = new_host_array(descriptor_of(DType::float64), 1, &count);
    std::ranges::transform(items, reinterpret_cast<double*>(elements_of(made)),
                           [](PyObject* item) { return PyFloat_AS_DOUBLE(item); });
    return made;
}

template <int value>
nb::object filled(const Routine& /*routine*/, const Call& call, bool /*at_any_size*/) {
    PyObject* given = only_argument(call);
    GivenShape shape;
    if (!shape.read(items_in(given))) return {};
    nb::object made =
        new_host_array(descriptor_of(DType::float64), shape.rank, shape.extents.data());
    std::fill_n(reinterpret_cast<double*>(elements_of(made)), shape.count, value);
    return made;
}

nb::object dense_view(Array& array, const GivenShape& shape) {
    return view_of(array, shape.rank, shape.extents.data(), nullptr, PyArray_BYTES(array.numpy()));
}

// Null unless the first argument is Frit's, small and in C order.
Array* dense_receiver(const Call& call) {
    Array* array = call.values.empty() || call.names ? nullptr : host_array(call.values[0]);
    const bool suits = array && PyArray_IS_C_CONTIGUOUS(array->numpy()) && array->size() > 0 &&
                       device_dtype(PyArray_DESCR(array->numpy()));
    return suits ? array : nullptr;
}

nb::object reshaped(const Routine& routine, const Call& call, bool /*at_any_size*/) {
    Array* array = dense_receiver(call);
    if (!array || (call.values.size() != 2 && !routine.is_method)) return {};
    GivenShape shape;
    const std::span extents =
        call.values.size() == 2 ? items_in(call.values[1]) : call.values.subspan(1);
    // To the same shape, NumPy keeps the strides of axes with one element.
    const bool suits = shape.read(extents, array->size()) &&
                       !has_shape(array->numpy(), shape.rank, shape.extents.data());
    return suits ? dense_view(*array, shape) : nb::object();
}

nb::object ravelled(const Routine& /*routine*/, const Call& call, bool /*at_any_size*/) {
    Array* array = call.values.size() == 1 ? dense_receiver(call) : nullptr;
    return array ? dense_view(*array, {{array->size()}, 1}) : nb::object();
}

// Of float64 vectors, and of floats where the routine takes those.
nb::object joined_vectors(std::span<PyObject* const> parts, bool takes_floats) {
    const auto vector_in = [](PyObject* part) {
        PyArrayObject* host = plain_array(part);
        const bool suits = host && PyArray_TYPE(host) == NPY_DOUBLE && PyArray_NDIM(host) == 1 &&
                           PyArray_IS_C_CONTIGUOUS(host);
        return suits ? host : nullptr;
    };
    npy_intp count = 0;
    for (PyObject* part : parts) {
        PyArrayObject* host = vector_in(part);
        if (!host && !(takes_floats && is_float64(part))) return {};
        count += host ? PyArray_DIM(host, 0) : 1;
        if (count > most_direct_elements) return {};
    }
    if (count == 0) return {};
    nb::object made = new_host_array(descriptor_of(DType::float64), 1, &count);
    auto* to = reinterpret_cast<double*>(elements_of(made));
    for (PyObject* part : parts) {
        if (PyArrayObject* host = vector_in(part)) {
            to = std::copy_n(static_cast<double*>(PyArray_DATA(host)), PyArray_DIM(host, 0), to);
        } else {
            *to++ = PyFloat_AS_DOUBLE(part);
        }
    }
    return made;
}

nb::object appended(const Routine& /*routine*/, const Call& call, bool /*at_any_size*/) {
    return call.values.size() == 2 && !call.names ? joined_vectors(call.values, true)
                                                  : nb::object();
}

nb::object concatenated(const Routine& /*routine*/, const Call& call, bool /*at_any_size*/) {
    PyObject* given = only_argument(call);
    return array_object(given) || is_numpy_array(given) ? nb::object()
                                                        : joined_vectors(items_in(given), false);
}

// Along one axis, each block of the later axes moves in two pieces.
nb::object rolled(const Routine& /*routine*/, const Call& call, bool at_any_size) {
    const nb::handle shift = call.argument(1, "shift");
    const nb::handle axis = call.argument(2, "axis");
    PyArrayObject* host =
        shift && !call.positions().empty() ? plain_array(call.values[0], true) : nullptr;
    if (!host || call.values.size() != (axis ? 3 : 2) || !PyArray_IS_C_CONTIGUOUS(host) ||
        element_count(host) > (at_any_size ? large_work : most_direct_elements) ||
        element_count(host) == 0) {
        return {};
    }
    const std::optional<long> steps = plain_integer(shift.ptr());
    const std::optional<long> along = axis ? plain_integer(axis.ptr()) : 0;
    const int rank = PyArray_NDIM(host);
    if (!steps || !along || *along < -rank || *along >= rank) return {};
    const int first = static_cast<int>((*along + rank) % rank);
    const npy_intp length = axis ? PyArray_DIM(host, first) : element_count(host);
    const npy_intp block =
        PyArray_MultiplyList(PyArray_DIMS(host) + first, rank - first) * PyArray_ITEMSIZE(host);
    const npy_intp kept = block - (*steps % length + length) % length * (block / length);
    nb::object made = new_host_array(PyArray_DESCR(host), rank, PyArray_DIMS(host));
    char* to = elements_of(made);
    const char* end = PyArray_BYTES(host) + PyArray_NBYTES(host);
    for (const char* from = PyArray_BYTES(host); from < end; from += block)
        to = std::rotate_copy(from, from + kept, from + block, to);
    return made;
}

// On such arrays it makes the same calls of BLAS as `matmul`.
nb::object dot_product(const Routine& /*routine*/, const Call& call, bool /*at_any_size*/) {
    static const Routine& matmul = *new Routine("matmul", numpy().attr("matmul"));
    const auto suits = [](PyObject* each) {
        PyArrayObject* host = plain_array(each);
        return host && PyArray_ISFLOAT(host) && PyArray_IS_C_CONTIGUOUS(host) &&
               element_count(host) > 1;
    };
    return !call.names && std::ranges::all_of(call.values, suits) ? run_product_loop(matmul, call)
                                                                  : nb::object();
}

nb::object outer_product(const Routine& /*routine*/, const Call& call, bool at_any_size) {
    static const Routine& multiply = *new Routine("multiply", numpy().attr("multiply"));
    const auto is_vector = [](PyObject* each) {
        return plain_array(each) && PyArray_NDIM(plain_array(each)) == 1;
    };
    if (call.values.size() != 2 || call.names || !std::ranges::all_of(call.values, is_vector) ||
        !array_object(call.values[0])) {
        return {};
    }
    PyArrayObject* host = plain_array(call.values[0]);
    const std::array<npy_intp, 2> shape{PyArray_DIM(host, 0), 1};
    const std::array<npy_intp, 2> strides{PyArray_STRIDE(host, 0), 0};
    const nb::object column = view_of(*array_object(call.values[0]), 2, shape.data(),
                                      strides.data(), PyArray_BYTES(host));
    const std::array factors{column.ptr(), call.values[1]};
    return run_strided_loop(multiply, {factors}, nullptr, at_any_size);
}

nb::object transposed_matrix(const Routine& /*routine*/, const Call& call, bool /*at_any_size*/) {
    Array* array = host_array(only_argument(call));
    if (!array || array->rank() != 2) return {};
    PyArrayObject* host = array->numpy();
    const std::array shape{PyArray_DIM(host, 1), PyArray_DIM(host, 0)};
    const std::array strides{PyArray_STRIDE(host, 1), PyArray_STRIDE(host, 0)};
    return view_of(*array, 2, shape.data(), strides.data(), PyArray_BYTES(host));
}

template <PyArray_ArgFunc* PyArray_ArrFuncs::* function>
nb::object place_of_extreme(const Routine& /*routine*/, const Call& call, bool /*at_any_size*/) {
    PyArrayObject* host = only_dense_array(call);
    if (!host || element_count(host) == 0) return {};
    npy_intp place = 0;
    (PyDataType_GetArrFuncs(PyArray_DESCR(host))->*function)(PyArray_DATA(host),
                                                             element_count(host), &place, host);
    return new_numpy_scalar(descriptor_of(DType::int64), &place);
}

nb::object reduction_of_all(const Routine& routine, const Call& call, bool /*at_any_size*/) {
    PyArrayObject* host = plain_array(only_argument(call));
    return host ? run_reduction_loop(routine, host) : nb::object();
}

nb::object mean_of_all(const Routine& routine, const Call& call, bool /*at_any_size*/) {
    PyArrayObject* host = plain_array(only_argument(call));
    const nb::object sum =
        host && PyArray_TYPE(host) == NPY_DOUBLE ? run_reduction_loop(routine, host) : nb::object();
    if (!sum) return {};
    const double mean = PyFloat_AS_DOUBLE(sum.ptr()) / static_cast<double>(element_count(host));
    return std::isnormal(mean) ? new_numpy_scalar(PyArray_DESCR(host), &mean) : nb::object();
}

}  // namespace

Routine::Shortcut shortcut_for(std::string_view name) {
    static const std::map<std::string_view, Routine::Shortcut> all{
        {"T", transposed_matrix},
        {"all", reduction_of_all},
        {"any", reduction_of_all},
        {"append", appended},
        {"argmax", place_of_extreme<&PyArray_ArrFuncs::argmax>},
        {"argmin", place_of_extreme<&PyArray_ArrFuncs::argmin>},
        {"array", array_of},
        {"asarray", array_of},
        {"concatenate", concatenated},
        {"copy", copy_of},
        {"dot", dot_product},
        {"empty", filled<0>},
        {"hstack", concatenated},
        {"max", reduction_of_all},
        {"mean", mean_of_all},
        {"min", reduction_of_all},
        {"ones", filled<1>},
        {"outer", outer_product},
        {"ravel", ravelled},
        {"reshape", reshaped},
        {"roll", rolled},
        {"sort", sorted_copy},
        {"sum", reduction_of_all},
        {"zeros", filled<0>},
    };
    const auto found = all.find(name);
    return found == all.end() ? nullptr : found->second;
}

nb::object reduce_by_ufunc(const Routine& routine, const Call& call) {
    const std::size_t positions = call.positions().size();
    if (positions == 0 || positions > 2 || !is_numpy_array(call.values[0])) return {};
    std::array<PyObject*, 5> given{call.values[0], positions == 2 ? call.values[1] : Py_None,
                                   routine.reducer_dtype.ptr(), Py_None, Py_False};
    for (std::size_t place = positions; place < call.values.size(); ++place) {
        const bool is_axis = positions == 1 && call.name_at(place) == "axis";
        if (!is_axis && call.name_at(place) != "keepdims") return {};
        given[is_axis ? 1 : 4] = call.values[place];
    }
    return call_vector(routine.reducer, given.data(), given.size());
}

}  // namespace frit::python
