#include "ndarray/handover.hpp"

#include <cstdlib>
#include <cstring>

#include "engine/engine.hpp"
#include "errors.hpp"
#include "opencl/host.hpp"
#include "support/lock.hpp"

namespace frit::python {
namespace {

constexpr const char* capsule_name = "mem_handler";
constexpr std::uintptr_t widest_element = 16;

/// A NumPy allocator whose first allocation is a mapped buffer.
struct Allocator {
    explicit Allocator(array::MappedBlock mapped)
        : start(mapped.mapping.get()), size(mapped.mapping.size()), memory(std::move(mapped)) {}

    static void* allocate(void* self, std::size_t bytes) {
        auto& own = *static_cast<Allocator*>(self);
        return std::exchange(own.is_given, true) ? std::malloc(bytes) : own.start;
    }
    static void* allocate_zeros(void* /*self*/, std::size_t count, std::size_t bytes) {
        return std::calloc(count, bytes);
    }
    static void* resize(void* self, void* old, std::size_t bytes) {
        const auto& own = *static_cast<Allocator*>(self);
        if (old != own.start) return std::realloc(old, bytes);
        void* moved = std::malloc(bytes);
        return moved ? std::memcpy(moved, old, std::min(bytes, own.size)) : nullptr;
    }
    static void release(void* self, void* memory, std::size_t /*bytes*/) {
        if (memory != static_cast<Allocator*>(self)->start) std::free(memory);
    }

    static Allocator* in(PyObject* capsule) {
        const auto* found =
            capsule ? static_cast<PyDataMem_Handler*>(PyCapsule_GetPointer(capsule, capsule_name))
                    : nullptr;
        return found && found->allocator.free == release
                   ? static_cast<Allocator*>(found->allocator.ctx)
                   : nullptr;
    }

    PyDataMem_Handler handler{"frit", 1, {this, allocate, allocate_zeros, resize, release}};
    void* start;
    std::size_t size;
    array::MappedBlock memory;
    bool is_given = false;
};

void destroy_allocator(PyObject* capsule) {
    const EngineLock lock;
    delete Allocator::in(capsule);
}

}  // namespace

nb::object array_owning(array::MappedBlock memory, const std::function<nb::object()>& allocate) {
    auto* allocator = new Allocator(std::move(memory));
    const nb::object capsule =
        checked(PyCapsule_New(&allocator->handler, capsule_name, destroy_allocator));
    const nb::object usual = checked(PyDataMem_SetHandler(capsule.ptr()));
    nb::object array = nb::steal(guarded(allocate));
    checked(PyDataMem_SetHandler(usual.ptr()));
    return checked(array.release().ptr());
}

void make_room_for_handover(array::Engine& engine, std::int64_t bytes) {
    {
        const EngineLock lock;
        engine.limits().limit_retained_bytes();
        engine.runtime().throttle_adoption(bytes);
    }
    release_dropped();
}

bool can_hand_over(nb::handle owner, const std::byte* start) {
    return !has_weak_references(owner) &&
           reinterpret_cast<std::uintptr_t>(start) % widest_element == 0;
}

array::NDArray value_owning(array::Engine& engine, nb::handle owner, std::byte* start, DType dtype,
                            std::int64_t count) {
    const EngineLock lock;
    Allocator* mapped = Allocator::in(PyArray_HANDLER(as_numpy(owner)));
    if (mapped && mapped->start == start && mapped->memory.engine == &engine)
        return array::take_over(mapped->memory, dtype, count);
    const auto bytes = static_cast<std::size_t>(count * graph::size_of(dtype));
    return array::take_over(engine, {start, bytes, owner_of(nb::borrow(owner))}, dtype, count);
}

}  // namespace frit::python
