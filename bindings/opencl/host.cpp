#include "opencl/host.hpp"

#include <atomic>

#include "convert.hpp"
#include "engine/recovery.hpp"
#include "engine/registry.hpp"
#include "support/lock.hpp"
#include "support/text.hpp"

namespace frit::python {
namespace {

struct Held {
    nb::object object;
    std::optional<BufferView> view;
    Held* next = nullptr;
};

// Without a lock, which a forked child could inherit from a thread of the driver.
std::atomic<Held*> dropped = nullptr;

bool holds_objects(std::string_view format) {
    bool in_name = false;  // of a field
    for (const char code : format) {
        if (code == ':') in_name = !in_name;
        if (code == 'O' && !in_name) return true;
    }
    return false;
}

void drop(Held* held) {
    Held* first = dropped;
    do {
        held->next = first;
    } while (!dropped.compare_exchange_weak(first, held));
    if (first || !Py_IsInitialized()) return;
    Py_AddPendingCall(
        [](void*) {
            release_dropped();
            return 0;
        },
        nullptr);
}

}  // namespace

cl::Owner owner_of(nb::object object) { return {new Held{std::move(object)}, drop}; }

void release_dropped() {
    if (!dropped.load(std::memory_order_relaxed)) return;
    for (Held* held = dropped.exchange(nullptr); held;) delete std::exchange(held, held->next);
}

cl::HostMemory host_memory(nb::handle object, const char* what, bool writable) {
    release_dropped();
    if (!PyObject_CheckBuffer(object.ptr())) {
        throw_wrong_type(what, "a NumPy array, or another object with the buffer protocol", object);
    }
    auto held = std::make_unique<Held>();
    try {
        held->view.emplace(object, PyBUF_ANY_CONTIGUOUS | PyBUF_FORMAT);
    } catch (const nb::python_error&) {  // some dtypes have no format
        held->view.emplace(object, PyBUF_ANY_CONTIGUOUS);
    }
    const Py_buffer& view = held->view->get();
    if (view.format && holds_objects(view.format)) {
        throw TypeError(text("{} got an array of Python objects; pass one of numbers", what));
    }
    if (writable && view.readonly) throw nb::buffer_error(text("{} is read-only", what).c_str());
    cl::HostMemory memory(view.buf, view.len, cl::Owner(held.release(), drop));
    memory.read_only = view.readonly != 0;
    return memory;
}

cl::HostMemory initial_memory(nb::handle object, cl_mem_flags flags, const char* what) {
    if (object.is_none()) return {};
    Array* array = array_object(object);
    if (!array) return host_memory(object, what);
    if (!(flags & CL_MEM_USE_HOST_PTR))
        return host_memory(numpy().attr("ascontiguousarray")(copy_to_host(*array)), what);
    if (can_lend(*array)) return host_memory(lend(*array), what);
    throw TypeError("USE_HOST_PTR: this array stays on the device; pass it to kernels as it is");
}

void pin(nb::handle self, cl::Owner owner) {
    self.attr("_pinned") = nb::capsule(new cl::Owner(std::move(owner)), [](void* held) noexcept {
        delete static_cast<cl::Owner*>(held);
    });
}

int export_memory(PyObject* self, Py_buffer* view, int flags,
                  cl::HostMemory (*memory_of)(nb::handle self)) noexcept {
    try {
        const cl::HostMemory memory = memory_of(self);
        if (memory.owner) pin(self, memory.owner);
        static char nothing = 0;  // NumPy takes a null pointer as a wish for new memory
        return PyBuffer_FillInfo(view, self, memory.data ? memory.data : &nothing,
                                 static_cast<Py_ssize_t>(memory.size), memory.read_only, flags);
    } catch (...) {
        view->obj = nullptr;
        set_python_error();
        return -1;
    }
}

nb::object array_over(nb::handle exporter, nb::handle shape, nb::handle dtype, nb::handle order,
                      nb::handle strides) {
    const nb::object type = numpy().attr("dtype")(dtype);
    if (is_true(type.attr("hasobject"))) throw TypeError("device memory holds no Python objects");
    return numpy().attr("ndarray")(shape, type, exporter, 0, strides, order);
}

void allocating(const std::function<void()>& allocate) {
    try {
        return allocate();
    } catch (const cl::Error& error) {
        if (!error.out_of_memory()) throw;
    }
    PyGC_Collect();
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    for (array::Engine* engine : engine::started_engines()) {
        const EngineLock lock;
        engine::reclaim_memory(engine->runtime().device());
    }
    allocate();
}

}  // namespace frit::python
