#include "placement/survey.hpp"

#include "array/core/shapes.hpp"
#include "convert.hpp"
#include "devices.hpp"
#include "ndarray/nests.hpp"
#include "placement/placement.hpp"

namespace frit::python {
namespace {

bool is_plain(PyObject* object) {
    if (object == Py_None || PyFloat_Check(object) || PyLong_Check(object)) return true;
    // An array of objects keeps the arrays that it is made of.
    if (object == reinterpret_cast<PyObject*>(&PyBaseObject_Type)) return false;
    if (PyArray_DescrCheck(object))
        return !PyDataType_ISOBJECT(reinterpret_cast<PyArray_Descr*>(object));
    if (PyUnicode_Check(object))
        return PyUnicode_CompareWithASCIIString(object, "O") != 0 &&
               PyUnicode_CompareWithASCIIString(object, "object") != 0;
    if (is_numpy_scalar(object))
        return PyArray_IsScalar(object, Number) || PyArray_IsScalar(object, Bool);
    return PySlice_Check(object) || object == Py_Ellipsis || PyType_Check(object) ||
           PyComplex_Check(object) || PyRange_Check(object) || PyDict_CheckExact(object) ||
           PyFunction_Check(object) || is_device(object);
}

bool comes_from(nb::handle object, std::string_view package) {
    for (const nb::handle base : object.type().attr("__mro__")) {
        if (std::string_view(nb::str(base.attr("__module__")).c_str()).starts_with(package))
            return true;
    }
    return false;
}

}  // namespace

std::int64_t broadcast_size(const Call& call) {
    Dims shape;
    for (PyObject* each : call.positions()) {
        const Array* array = array_object(each);
        if (!array && !is_numpy_array(each)) continue;
        if (!array::broadcast_with(shape, array ? array->shape() : shape_of(as_numpy(each))))
            return 0;
    }
    double size = 1;
    for (const std::int64_t extent : shape) size *= static_cast<double>(extent);
    return static_cast<std::int64_t>(std::min(size, 0x1p62));
}

bool wraps_arrays(nb::handle object) {
    if (state_of(object) || is_numpy_array(object) || is_plain(object.ptr())) return false;
    return nb::hasattr(object.type(), "__array_ufunc__") &&
           (comes_from(object, "dask.array.") || comes_from(object, "xarray."));
}

Survey::Survey(const Routine& routine, const Call& call) {
    const bool uses_part = routine.uses_part_of_first();
    int arrays = 0;
    for (std::size_t place = routine.has_generator(); place < call.values.size(); ++place) {
        const std::int64_t size =
            add(call.values[place], routine.writes_to(call, place), deepest_nest);
        if (place == 0 && uses_part) continue;
        work = std::max(work, size);
        arrays += size > 1 ? 1 : 0;
    }
    if (arrays > 1 && !uses_part && !stays && routine.flow != Flow::product)
        work = std::max(work, broadcast_size(call));
}

std::int64_t Survey::add(nb::handle object, bool is_written, int depth) {
    if (const Array* array = array_object(object)) {
        add_own(*array, is_written);
        return array->size();
    }
    if (is_numpy_array(object)) {
        has_numpys = true;
        shared_bytes += PyArray_NBYTES(as_numpy(object));
        item_size = std::max(item_size, static_cast<int>(PyArray_ITEMSIZE(as_numpy(object))));
        writes_to_numpys = writes_to_numpys || is_written;
        has_foreign = has_foreign || !device_dtype(PyArray_DESCR(as_numpy(object)));
        return PyArray_SIZE(as_numpy(object));
    }
    if (depth == 0 || !is_nest(object)) {
        if (!is_plain(object.ptr())) add_other(object);
        return 0;
    }
    std::int64_t total = 0;
    for_each_item(object, [&](Py_ssize_t /*place*/, const nb::object& item) {
        total = std::min(total + add(item, is_written, depth - 1), INT64_MAX / 2);
    });
    return total;
}

void Survey::add_own_on_host(const Array& array, bool is_written) {
    Storage& storage = *array.storage;
    has_own_on_host = true;
    if (is_written) written_on_host = &storage;
    if (!largest_on_host || storage.bytes() > largest_on_host->bytes()) largest_on_host = &storage;
    if (storage.is_large() && storage.is_shared()) {
        shared_bytes += PyArray_NBYTES(array.numpy());
    } else if (last_on_host_ != &storage && !storage.is_blank() && !storage.mirror_is_current()) {
        movable_bytes += PyArray_NBYTES(array.numpy());
    }
    if (std::exchange(last_on_host_, &storage) != &storage) element_reads += storage.element_reads;
}

void Survey::add_own(const Array& array, bool is_written) {
    Storage& storage = *array.storage;
    has_own = true;
    largest_own = std::max(largest_own, array.size());
    item_size = std::max(item_size, array.item_size());
    if (storage.is_on_host()) {
        add_own_on_host(array, is_written);
    } else {
        if (!on_device) on_device = storage.cell();
        if (!largest_on_device || storage.bytes() > largest_on_device->bytes())
            largest_on_device = &storage;
    }
    if (!stays_on_device(array)) return;
    stays = true;
    if (!on_device) on_device = storage.cell();
    residence = std::max(residence, storage.residence);
    is_recorded = is_recorded || python::is_recorded(array);
    is_kept = is_kept || storage.lends_copies;
}

void Survey::add_other(nb::handle object) {
    if (is_eager_array(object)) {
        stays = true;
        return;
    }
    has_foreign = true;
    has_override = has_override || nb::hasattr(object.type(), "__array_function__");
    if (!wraps_arrays(object)) return;
    has_wrapper = true;
    has_dask = has_dask || comes_from(object, "dask.array.");
}

}  // namespace frit::python
