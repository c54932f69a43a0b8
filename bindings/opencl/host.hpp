#pragma once

#include <functional>

#include "buffer_view.hpp"
#include "errors.hpp"
#include "opencl/common.hpp"

namespace frit::python {

/// Keeps `object` alive. The result may be dropped on any thread and under any lock: the object is
/// let go soon after, by `release_dropped`.
cl::Owner owner_of(nb::object object);

/// Python's main thread calls it by itself. Hold the GIL, and not the engine lock.
void release_dropped();

/// The bytes of a contiguous object with the buffer protocol, which cannot move while the result
/// lives. `what` is for errors.
cl::HostMemory host_memory(nb::handle object, const char* what, bool writable = false);

/// For memory that is read at once, unless `flags` say otherwise. It also takes `None`, and a Frit
/// array to copy.
cl::HostMemory initial_memory(nb::handle object, cl_mem_flags flags, const char* what = "hostbuf");

/// Holds `owner` for as long as `self` lives.
void pin(nb::handle self, cl::Owner owner);

/// The buffer protocol for a type whose instances stand for some host memory. NumPy keeps the
/// exporter and not the export, so the memory's owner is pinned.
int export_memory(PyObject* self, Py_buffer* view, int flags,
                  cl::HostMemory (*memory_of)(nb::handle self)) noexcept;

template <cl::HostMemory (*memory_of)(nb::handle)>
nb::type_slots exporting() {
    static constexpr getbufferproc get = [](PyObject* self, Py_buffer* view, int flags) {
        return export_memory(self, view, flags, memory_of);
    };
    static const PyType_Slot slots[] = {{Py_bf_getbuffer, reinterpret_cast<void*>(get)}, {}};
    return nb::type_slots(slots);
}

/// A NumPy array whose `base` is `exporter`.
nb::object array_over(nb::handle exporter, nb::handle shape, nb::handle dtype, nb::handle order,
                      nb::handle strides = nb::none());

/// If memory runs out, it collects Python's garbage and tries once more.
void allocating(const std::function<void()>& allocate);

}  // namespace frit::python
