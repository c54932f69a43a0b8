#include "ndarray/lending.hpp"

#include <algorithm>

#include "array/core/shapes.hpp"
#include "array/core/tape.hpp"
#include "array/host.hpp"
#include "array/views.hpp"
#include "convert.hpp"
#include "ndarray/exposure.hpp"
#include "ndarray/nests.hpp"
#include "ndarray/unresolved.hpp"
#include "os/process.hpp"
#include "placement/costs.hpp"
#include "placement/placement.hpp"

namespace frit::python {
namespace {

constexpr std::int64_t fork_share = 4;  // a fork brings one part in this many of the host's memory

thread_local const Array* interrupted_export = nullptr;

// NumPy's `ndarray(buffer=)` and PyTorch's `frombuffer` ask for raw bytes, release the export at
// once, and keep the address.
bool may_keep_address(int flags) {
    const bool is_any_contiguous = (flags & PyBUF_ANY_CONTIGUOUS) == PyBUF_ANY_CONTIGUOUS;
    return !(flags & PyBUF_FORMAT) && (is_any_contiguous || (flags & PyBUF_WRITABLE));
}

// The export is NumPy's own, so it holds the memory as any view does.
int export_buffer(PyObject* self, Py_buffer* view, int flags) noexcept {
    view->obj = nullptr;
    interrupted_export = nullptr;
    const nb::object host = nb::steal(guarded([&] {
        Array& array = *array_object(self);
        if (expose_to(current_caller(), array)) return nb::borrow(self);
        if (!may_keep_address(flags)) return lend(array);
        nb::object lent = lend(array);
        if (!can_lend(array)) throw nb::buffer_error("this array stays on the device; pass a copy");
        array.storage->pin();
        return lent;
    }));
    if (host) return PyObject_GetBuffer(host.ptr(), view, flags);
    if (PyErr_ExceptionMatches(PyExc_KeyboardInterrupt)) interrupted_export = state_of(self);
    return -1;
}

// A child cannot use the parent's device. The smallest come first, so that most arrays fit.
void before_fork() {
    resolve_all();
    std::vector<std::shared_ptr<Storage>> moving = Storage::all();
    std::erase_if(moving,
                  [](const auto& each) { return each->is_on_host() || each->lends_copies; });
    std::ranges::sort(moving, {}, &Storage::bytes);
    std::int64_t room = os::physical_memory_bytes() / fork_share;
    for (const std::shared_ptr<Storage>& storage : moving) {
        room -= storage->bytes();
        if (room < 0) return;
        try {
            storage->move_to_host();
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a child that reads it is told
        }
    }
}

}  // namespace

bool is_recorded(const Array& array) {
    const NDArray* known = with_origin(array);
    return known && is_recorded(*known);
}

bool can_lend(const Array& array) {
    Storage& storage = *array.storage;
    const bool is_kept = storage.lends_copies && !storage.is_shared();
    return !array.is_scalar && !is_kept && !is_recorded(array);
}

nb::object lend(Array& array) {
    if (is_recorded(array)) {
        throw Error(
            "an array that requires gradients would lose them as a NumPy array; convert its "
            "detach()");
    }
    if (!can_lend(array)) return read_only(copy_to_host(array));
    nb::object host = array.storage->on_host(array);
    array.storage->note_host_write();
    return host;
}

nb::object lend_all(nb::handle object, bool into_lists) {
    const int depth = into_lists ? deepest_nest : 1;
    const auto lent = [](nb::handle leaf) {
        Array* array = array_object(leaf);
        if (!array) return nb::borrow(leaf);
        return array->is_scalar ? nb::object(lend(*array)[nb::tuple()]) : lend(*array);
    };
    if (!PyDict_CheckExact(object.ptr())) return map_leaves(object, lent, depth);
    nb::dict all;
    for (const auto& [key, value] : nb::borrow<nb::dict>(object))
        all[key] = map_leaves(value, lent, depth - 1);
    return all;
}

void count_host_access(Array& array, std::int64_t bytes) {
    Storage& storage = *array.storage;
    if (storage.is_on_host() || stays_on_device(array) || places_all_on_device()) return;
    const Prices& prices = prices_of(storage.cell()->engine());
    if (!storage.is_large() || storage.has_lost_enough(prices.wait + prices.copy_of(bytes), prices))
        storage.move_to_host();
}

nb::object read_on_host(Array& array) {
    if (!array.numpy()) count_host_access(array, array.size() * array.item_size());
    return array.numpy() ? array.storage->on_host(array) : copy_to_host(array);
}

nb::object read_value(Array& array) {
    nb::object host = read_on_host(array);
    return array.is_scalar ? checked(PyArray_Return(as_numpy(host.release()))) : host;
}

nb::object to_numpy(const NDArray& array) {
    const Dims order = array::memory_order(array.layout());
    Dims strides = array::dense_in_order(array.shape(), order).strides;
    for (std::int64_t& stride : strides) stride *= graph::size_of(array.dtype());
    nb::object host = new_numpy_array(array.dtype(), array.shape(), strides);
    array::to_host(std::ranges::is_sorted(order) ? array : array::transpose(array, order),
                   PyArray_DATA(as_numpy(host)));
    return host;
}

nb::object copy_to_host(Array& array) {
    if (array.numpy())
        return checked(PyArray_NewCopy(as_numpy(array.storage->on_host(array)), NPY_KEEPORDER));
    const DeviceCall call;
    return to_numpy(on_device(array));
}

std::vector<PyType_Slot> buffer_slots() {
    // Without a slot for the release, `numpy.frombuffer` would not hold the export.
    return {slot(Py_bf_getbuffer, export_buffer),
            slot(Py_bf_releasebuffer, +[](PyObject*, Py_buffer*) {})};
}

void rethrow_export_failure(const Array& array) {
    if (std::exchange(interrupted_export, nullptr) != &array) return;
    PyErr_SetNone(PyExc_KeyboardInterrupt);
    throw nb::python_error();
}

void bind_lending(nb::module_& module) {
    module.def("lend_all", lend_all, nb::arg().none(), nb::arg() = true);
    module.def(
        "asnumpy",
        [](nb::handle x) {
            return array_object(x) ? lend(*array_object(x)) : numpy().attr("asarray")(x);
        },
        nb::arg("x"),
        "A true NumPy array on the memory of `x`, for compiled code that checks the type.");
    module.def("to_numpy", [](nb::handle object) {
        Array& array = own_array(object);
        return array.is_scalar ? read_value(array) : copy_to_host(array);
    });
    module.def("can_lend", [](nb::handle object) { return can_lend(own_array(object)); });
    module.def("before_fork", before_fork);
}

}  // namespace frit::python
