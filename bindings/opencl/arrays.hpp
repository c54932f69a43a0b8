#pragma once

#include "convert.hpp"
#include "interop/eager.hpp"
#include "opencl/common.hpp"

namespace frit::python {

/// The base of `frit.cl.array.Array`.
struct EagerArray {
    array::Region region;
    nb::object memory;  ///< `base_data`; for the engine's memory it is made when it is asked for
    nb::object dtype;
    nb::object context;
    nb::object queue;
    nb::object allocator;
    nb::object events;  ///< a list, which views share
};

/// Null unless `object` is an eager array.
EagerArray* eager_array_in(nb::handle object);

/// An object of the class of `like`, or else a plain `Array`.
nb::object wrap(EagerArray array, nb::handle like);

/// A view of the eager array `self` with another layout, which counts bytes.
nb::object with_layout(nb::handle self, array::Layout layout);

/// One element of a NumPy dtype, without memory.
array::Region region_of(nb::handle dtype);

/// Gives `array` the memory for its layout, from its allocator or else from the driver.
void allocate(EagerArray& array);

void add_event(const EagerArray& array, nb::handle event);

/// One operation on such arrays. The first of them gives what the call does not name: the queue,
/// and the allocator and the class of the results.
class ArrayCall {
public:
    /// Any of `objects` may be an array, and then its events are waited for.
    ArrayCall(std::span<PyObject* const> objects, nb::handle queue, nb::handle wait_for);

    array::EagerOperation& step() { return step_; }
    void use_allocator(nb::handle allocator);

    /// A new array that will hold `result`, whose bytes it shows as `shown` if that is given.
    EagerArray make(NDArray result, std::optional<DType> shown = std::nullopt);
    /// A new array for a kernel of this call's queue to fill.
    EagerArray make(array::Region region, nb::object dtype);
    /// Notes an array whose list of events must get the call's event.
    void note_written(const EagerArray& array) { written_.push_back(&array); }

    /// The event after all work.
    nb::object finish();
    /// `finish`, for a call with one new array.
    nb::object finish(EagerArray result);
    nb::object wrap_result(EagerArray result) const { return wrap(std::move(result), first_); }

private:
    nb::handle first_;
    nb::object queue_;
    nb::object allocator_;
    array::EagerOperation step_;
    std::vector<const EagerArray*> written_;
};

std::vector<PyType_Slot> eager_operator_slots();
void bind_layouts(nb::module_& module, nb::class_<EagerArray>& type);

}  // namespace frit::python
