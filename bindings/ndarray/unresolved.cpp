#include "ndarray/unresolved.hpp"

#include "engine/engine.hpp"
#include "errors.hpp"
#include "frit/error.hpp"

namespace frit::python {
namespace {

// A list of small selections from large temporaries must not keep all those temporaries.
constexpr std::size_t most_unresolved = 32;
constexpr std::int64_t share_held_by_all = 8;  // one part in this many of the memory limit
constexpr std::int64_t share_held_by_one = 32;

// Oldest first.
std::vector<Array*>& unresolved_arrays() {
    static auto& all = *new std::vector<Array*>;
    return all;
}

std::int64_t memory_limit_beside(const NDArray& array) {
    return static_cast<std::int64_t>(array.engine().runtime().pool().budget().limit());
}

bool has_room_for(const array::Deferred& selection) {
    std::int64_t bytes = selection.held_bytes();
    for (const Array* each : unresolved_arrays()) bytes += each->unresolved->selection.held_bytes();
    return unresolved_count < most_unresolved &&
           bytes <= memory_limit_beside(selection.all_elements()) / share_held_by_all;
}

}  // namespace

bool may_be_held_whole(const NDArray& array) {
    // Windows or a broadcast have more elements than their memory, and so has a function of them.
    const std::int64_t bytes = array.size() * graph::size_of(array.dtype());
    return std::max(bytes, array.storage_bytes()) <= memory_limit_beside(array) / share_held_by_one;
}

std::shared_ptr<array::Mask> mask_for(const NDArray& flags) {
    for (const Array* each : unresolved_arrays()) {
        const std::shared_ptr<array::Mask>& mask = each->unresolved->selection.mask();
        if (mask->matches(flags)) return mask;
    }
    return std::make_shared<array::Mask>(flags);
}

nb::object wrap_unresolved(Unresolved state) {
    while (unresolved_count > 0 && !has_room_for(state.selection)) {
        Array& oldest = *unresolved_arrays().front();
        const nb::object stays = nb::borrow(oldest.object);
        try {
            resolve(oldest);
        } catch (const Error&) {  // It is for a use of that array to report this.
            break;
        }
    }
    PyTypeObject* type =
        state.residence == Residence::cupy ? array_types.cupy : array_types.ndarray;
    nb::object object = checked(PyType_GenericAlloc(type, 0));
    Array& array = *new (state_of(object)) Array{.object = object.ptr()};
    array.unresolved = std::make_shared<Unresolved>(std::move(state));
    unresolved_arrays().push_back(&array);
    unresolved_count = unresolved_arrays().size();
    return object;
}

void resolve(Array& array) {
    while (const std::shared_ptr<const Unresolved> state = array.unresolved) {
        const DeviceCall call(state->residence);
        NDArray chosen = state->selection.resolve();
        // During the wait, another thread may have resolved it or changed it in place.
        if (array.unresolved != state) continue;
        array.storage = Storage::of(chosen, state->residence);
        array.device = std::move(chosen);
        array.storage->add(array);
        forget_unresolved(array);
        array.unresolved = nullptr;
    }
}

void resolve_all() {
    std::vector<nb::object> objects;
    for (const Array* each : unresolved_arrays()) objects.push_back(nb::borrow(each->object));
    for (const nb::object& object : objects) {
        try {
            resolve(*state_of(object));
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a use of the array reports it
        }
    }
}

void forget_unresolved(const Array& array) {
    std::erase(unresolved_arrays(), &array);
    unresolved_count = unresolved_arrays().size();
}

}  // namespace frit::python
