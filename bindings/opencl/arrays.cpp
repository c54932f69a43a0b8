#include "opencl/arrays.hpp"

#include "array/core/shapes.hpp"
#include "array/views.hpp"
#include "cl/objects/cores.hpp"
#include "cl/objects/deferred_release.hpp"
#include "front.hpp"
#include "indexing.hpp"
#include "interop/sharing.hpp"
#include "opencl/host.hpp"
#include "opencl/queries.hpp"
#include "support/text.hpp"

namespace frit::python {
namespace {

using array::Layout;
using array::Region;

constexpr std::size_t most_events = 16;

// These references last as long as the process.
PyTypeObject* base_type = nullptr;
nb::handle plain_type;

constexpr std::array members{&EagerArray::memory, &EagerArray::dtype,     &EagerArray::context,
                             &EagerArray::queue,  &EagerArray::allocator, &EagerArray::events};

int traverse(PyObject* self, visitproc visit, void* arg) {
    Py_VISIT(Py_TYPE(self));
    if (!nb::inst_ready(self)) return 0;
    for (const auto member : members) Py_VISIT((nb::inst_ptr<EagerArray>(self)->*member).ptr());
    return 0;
}

int clear(PyObject* self) {
    if (nb::inst_ready(self)) nb::inst_ptr<EagerArray>(self)->allocator = nb::none();
    return 0;
}

void set_dtype(EagerArray& array, nb::handle dtype) {
    array.dtype = numpy().attr("dtype")(dtype);
    if (is_true(array.dtype.attr("hasobject"))) throw TypeError("an Array cannot hold objects");
    array.region = region_of(array.dtype);
}

// The null pointer 0 makes an array that gets its memory later.
void set_memory(EagerArray& array, nb::handle memory) {
    const auto* buffer = instance<cl::Buffer>(memory);
    const auto* shared = instance<cl::Svm>(memory);
    const bool is_null = memory.is_none() || (PyLong_Check(memory.ptr()) && !is_true(memory));
    if (!buffer && !shared && !is_null)
        throw_wrong_type("an Array's data", "a Buffer or an SVMPointer", memory);
    array.memory = nb::borrow(memory);
    array.region.buffer = buffer ? *buffer : cl::Buffer();
    array.region.shared = shared ? *shared : cl::Svm();
}

const nb::object& memory_of(EagerArray& array) {
    if (!array.memory) {
        array.memory =
            array.region.buffer ? nb::cast(array.region.buffer, nb::rv_policy::copy) : nb::none();
    }
    return array.memory;
}

void check_queue(const EagerArray& array) {
    if (array.queue.is_none()) return;
    const auto* queue = instance<CommandQueue>(array.queue);
    if (!queue) throw_wrong_type("queue", "a CommandQueue", array.queue);
    if (!array.region.shared) return;
    const auto& bound = array.region.shared.core().queue;
    if (!bound || bound.get() == &queue->core()) return;
    warn(front::inconsistent_queue_warning.get(),
         "the array's SVM is bound to another queue than the array, so it may be freed while the "
         "array's work still uses it; call bind_to_queue");
}

Dims to_extents(nb::handle shape) {
    try {
        return to_dims(shape);
    } catch (const nb::python_error& error) {
        if (!error.matches(PyExc_TypeError)) throw;
        throw ValueError(text("a shape holds integers, and {} does not", nb::repr(shape).c_str()));
    }
}

Layout to_layout(nb::handle shape, nb::handle strides, nb::handle order, std::int64_t itemsize) {
    const Dims extents = to_extents(shape);
    array::check_shape(extents, DType::uint8);
    array::check_shape({extents.product(), itemsize}, DType::uint8);
    if (!strides.is_none()) {
        Layout layout{extents, to_dims(strides)};
        if (layout.strides.size() == extents.size() && !array::overflows(layout)) return layout;
        throw ValueError(text("the strides {} do not suit the shape {}", to_text(layout.strides),
                              to_text(extents)));
    }
    const std::string letter = lowercase(nb::str(order).c_str());
    if (letter != "c" && letter != "f")
        throw ValueError(text("order: '{}' is neither 'C' nor 'F'", letter));
    return Region::dense(
        extents, (letter == "c" ? array::c_order : array::fortran_order)(extents.size()), itemsize);
}

// The parameters with an underscore are those that subclasses for PyOpenCL pass on.
void init(EagerArray* self, nb::handle owner, nb::handle shape, nb::handle dtype, nb::handle order,
          nb::handle allocator, nb::handle data, std::int64_t offset, nb::handle strides,
          nb::handle events, nb::handle /*flags*/, nb::handle /*fast*/, nb::handle /*size*/,
          nb::handle context, nb::handle queue) {
    const bool is_context = instance<cl::Context>(owner) != nullptr;
    EagerArray array{.context = nb::borrow(is_context ? owner : context),
                     .queue = nb::borrow(is_context || owner.is_none() ? queue : owner),
                     .allocator = nb::borrow(allocator),
                     .events = events.is_none() ? nb::list() : nb::cast<nb::list>(events)};
    if (const auto* given = instance<CommandQueue>(array.queue)) {
        array.context = nb::cast(given->context());
    } else if (!instance<cl::Context>(array.context)) {
        throw_wrong_type("Array", "a CommandQueue or a Context", owner);
    }
    set_dtype(array, dtype);
    array.region.layout = to_layout(shape, strides, order, array.region.itemsize);
    array.region.layout.offset = offset;
    if (data.is_none()) {
        allocate(array);
    } else {
        set_memory(array, data);
    }
    check_queue(array);
    new (self) EagerArray(std::move(array));
}

EagerArray view_of(EagerArray& array) {
    memory_of(array);
    return array;
}

PyObject* subscript(PyObject* raw, PyObject* key) noexcept {
    return guarded([&] {
        const nb::handle self = raw;
        const auto indices = eager_array_in(key) ? std::nullopt : basic_key(key);
        if (!indices) return self.attr("_gather")(nb::handle(key));
        // An `IndexError` would silently end a loop over it.
        if (PyLong_CheckExact(key) && nb::cast<const EagerArray&>(self).region.layout.rank() == 0)
            throw TypeError("an Array without axes has no items; use get()");
        return with_layout(
            self, array::layout_at(nb::cast<const EagerArray&>(self).region.layout, *indices));
    });
}

// This makes it iterable. With an `__iter__`, libraries would take it for a collection of arrays.
PyObject* item_at(PyObject* self, Py_ssize_t place) noexcept {
    return guarded([&] { return checked(subscript(self, nb::int_(place).ptr())); });
}

nb::object with_queue(nb::handle self, nb::handle queue) {
    EagerArray view = view_of(nb::cast<EagerArray&>(self));
    view.queue = nb::borrow(queue);
    check_queue(view);
    if (!queue.is_none()) {
        nb::cast<const cl::Context&>(view.context)
            .core()
            .require(*instance<CommandQueue>(queue)->core().context, "with_queue", "queue");
    }
    return wrap(std::move(view), self);
}

nb::object share_lazy_array(nb::handle queue, nb::handle given_array) {
    if (!instance<CommandQueue>(queue)) throw_wrong_type("queue", "a CommandQueue", queue);
    const cl::Queue& given = instance<CommandQueue>(queue)->use();
    Array& own = own_array(given_array);
    if (own.storage->is_shared()) {
        throw ValueError(
            "the array shares its memory with the host, and so cannot with a buffer; pass "
            "np.array() of it");
    }
    const DeviceCall call;
    keep_on_device(own);
    const NDArray& lazy = on_device(own);
    return wrap({.region = array::share(lazy, given),
                 .dtype = nb::borrow(numpy_dtype(lazy.dtype())),
                 .context = nb::cast(given.context()),
                 .queue = nb::borrow(queue),
                 .allocator = nb::none(),
                 .events = nb::list()},
                {});
}

void bind_attributes(nb::class_<EagerArray>& type) {
    type.def_prop_ro("shape",
                     [](const EagerArray& self) { return to_tuple(self.region.layout.shape); })
        .def_prop_ro("strides",
                     [](const EagerArray& self) { return to_tuple(self.region.layout.strides); })
        .def_prop_ro("offset", [](const EagerArray& self) { return self.region.layout.offset; })
        .def_prop_ro("ndim", [](const EagerArray& self) { return self.region.layout.rank(); })
        .def_prop_ro("size", [](const EagerArray& self) { return self.region.layout.size(); })
        .def_prop_ro("_nbytes", [](const EagerArray& self) { return self.region.bytes(); })
        .def_prop_rw("base_data", memory_of, set_memory, nb::for_setter(nb::arg().none()))
        .def_prop_ro("_is_numeric",
                     [](const EagerArray& self) { return self.region.dtype.has_value(); })
        .def_prop_ro("_is_c_contiguous",
                     [](const EagerArray& self) {
                         return self.region.lies_in(array::c_order(self.region.layout.rank()));
                     })
        .def_prop_ro(
            "_is_f_contiguous",
            [](const EagerArray& self) {
                return self.region.lies_in(array::fortran_order(self.region.layout.rank()));
            })
        .def_ro("dtype", &EagerArray::dtype)
        .def_ro("context", &EagerArray::context)
        .def_prop_rw(
            "events", [](const EagerArray& self) { return self.events; },
            [](EagerArray& self, const nb::list& events) { self.events = events; })
        .def_rw("queue", &EagerArray::queue, nb::for_setter(nb::arg().none()))
        .def_rw("allocator", &EagerArray::allocator, nb::for_setter(nb::arg().none()));
}

}  // namespace

EagerArray* eager_array_in(nb::handle object) {
    if (!object.type().is(plain_type)) return base_type ? instance<EagerArray>(object) : nullptr;
    return nb::inst_ready(object) ? nb::inst_ptr<EagerArray>(object) : nullptr;
}

nb::object with_layout(nb::handle self, Layout layout) {
    EagerArray view = view_of(nb::cast<EagerArray&>(self));
    view.region.layout = std::move(layout);
    return wrap(std::move(view), self);
}

nb::object wrap(EagerArray array, nb::handle like) {
    if (!plain_type) plain_type = front::eager_array_class.get();
    nb::object result = nb::inst_alloc(plain_type);
    new (nb::inst_ptr<EagerArray>(result)) EagerArray(std::move(array));
    nb::inst_mark_ready(result);
    return !like || like.type().is(plain_type) ? result : like.attr("_adopt")(result);
}

Region region_of(nb::handle dtype) {
    Region region{.itemsize = std::max<std::int64_t>(to_integer(dtype.attr("itemsize")), 1)};
    try {
        region.dtype = to_dtype(dtype);
    } catch (const Unsupported&) {  // NOLINT(bugprone-empty-catch): a vector or a struct
    }
    return region;
}

void allocate(EagerArray& array) {
    const Region& region = array.region;
    if (region.bytes() == 0) return set_memory(array, nb::none());
    const std::int64_t bytes = std::max(region.bytes(), region.layout.highest() + region.itemsize);
    if (!array.allocator.is_none()) return set_memory(array, array.allocator(bytes));
    const auto& context = nb::cast<const cl::Context&>(array.context);
    allocating([&] { array.region.buffer = cl::Buffer(context, CL_MEM_READ_WRITE, bytes); });
}

// The list stays short without a wait: an event goes once it has ended, or a later one implies it.
void add_event(const EagerArray& array, nb::handle event) {
    const auto* added = instance<cl::Event>(event);
    if (!added) throw_wrong_type("add_event", "an Event", event);
    auto events = nb::borrow<nb::list>(array.events);
    if (events.size() >= most_events) {
        const auto& queue = added->queue_core();
        const bool is_in_order =
            queue && !(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
        for (auto i = static_cast<Py_ssize_t>(events.size()); i-- > 0;) {
            const auto* old = instance<cl::Event>(events[i]);
            const bool is_spent =
                old && ((is_in_order && old->queue_core() == queue) || cl::has_ended(old->get()));
            if (is_spent) nb::del(events[i]);
        }
    }
    events.append(event);
}

bool is_eager_array(nb::handle object) { return eager_array_in(object) != nullptr; }

std::optional<NDArray> shared_with_lazy(nb::handle object) {
    const EagerArray* array = eager_array_in(object);
    if (!array) return std::nullopt;
    return array::share(array->region, nb::cast<const cl::Context&>(array->context),
                        queue_or_none(array->queue), to_wait_list(array->events));
}

void bind_arrays(nb::module_& module) {
    std::vector<PyType_Slot> slots = eager_operator_slots();
    slots.insert(slots.end(), {{Py_mp_subscript, reinterpret_cast<void*>(subscript)},
                               {Py_sq_item, reinterpret_cast<void*>(item_at)},
                               {Py_tp_traverse, reinterpret_cast<void*>(traverse)},
                               {Py_tp_clear, reinterpret_cast<void*>(clear)},
                               {}});
    nb::class_<EagerArray> type(module, "_ArrayBase", nb::type_slots(slots.data()));
    base_type = reinterpret_cast<PyTypeObject*>(type.ptr());
    const auto none = nb::none();
    type.def("__init__", init, "cq"_a.none(), "shape"_a, "dtype"_a.none(), "order"_a = "C",
             "allocator"_a = none, "data"_a = none, "offset"_a = 0, "strides"_a = none,
             "events"_a = none, "_flags"_a = none, "_fast"_a = false, "_size"_a = none,
             "_context"_a = none, "_queue"_a = none)
        .def("add_event", add_event, "evt"_a, "Later operations on the array wait for it.")
        .def("with_queue", with_queue, "queue"_a.none(), "A view that works on another queue.");
    bind_layouts(module, type);
    bind_attributes(type);
    module.def("_share", share_lazy_array);
}

}  // namespace frit::python
