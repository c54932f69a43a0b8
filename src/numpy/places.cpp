#include "numpy/places.hpp"

#include "array/algebra.hpp"
#include "array/bounds.hpp"
#include "array/complex.hpp"
#include "array/record.hpp"
#include "array/storage.hpp"
#include "array/tape.hpp"
#include "engine/recovery.hpp"
#include "kernels/compact.hpp"
#include "kernels/scatter.hpp"
#include "numpy/sorting.hpp"
#include "support/arithmetic.hpp"
#include "support/lock.hpp"

namespace frit::array {
namespace {

using Order = kernels::Scatter::Order;

constexpr std::int64_t most_one_by_one_on_gpu = 128;

NDArray keep_chosen(const NDArray* array, const NDArray& mask) {
    const EngineLock lock;
    Engine& engine = mask.engine();
    const DType dtype = array ? array->dtype() : DType::int64;
    if (mask.size() == 0) return from_block(engine, dtype, {0});
    const bool lies_in_a_row = array && !array->is_reinterpreted() &&
                               array->layout().is_contiguous() &&
                               array->value()->kind() == graph::Kind::stored;
    const graph::Handle values = lies_in_a_row ? array->value()
                                 : array       ? stored(*array)
                                               : graph::Handle();
    const std::int64_t first = lies_in_a_row ? array->layout().offset : 0;
    const graph::Handle chosen = stored(as_dtype(mask, DType::bool_));
    kernels::Chosen kept;
    with_memory(engine, "selection by a mask", [&] {
        kept = kernels::compact(engine.library(), engine.runtime(), chosen->block(), mask.size(),
                                array ? &values->block() : nullptr, first, graph::size_of(dtype));
    });
    NDArray result = from_block(engine, dtype, {kept.count}, std::move(kept.elements));
    state_range(result, array ? known_range(NDArray(engine, values, {{mask.size()}, {1}, first}))
                              : graph::Range::between(0, mask.size() - 1));
    return result;
}

}  // namespace

NDArray places_of(const NDArray& array, const Layout& layout) {
    // As a constant, the offset is no part of the plan's key.
    const NDArray ramp = record_iota(array.engine(), {storage_size(array)});
    const Dims order = c_order(layout.rank());
    return copy_as(ramp.view({layout.shape, layout.strides}), DType::int64, &order) + layout.offset;
}

NDArray gather(const NDArray& array, const NDArray& places) {
    const EngineLock lock;
    if (Tape* tape = tape_for(array)) {
        const NoGrad paused;
        NDArray result = gather(array, places);
        tape->gathered(array, places, result);
        return result;
    }
    Engine& engine = array.engine();
    if (places.size() == 0) return from_block(engine, array.dtype(), places.shape());
    // The last element of the cell may be cut short, if the cell was made for a smaller dtype.
    const std::int64_t size = divide_up(array.storage_bytes(), graph::size_of(array.dtype()));
    const DType held = array.value()->dtype();
    if (graph::is_complex(held) && graph::part_of(held) == array.dtype()) {
        const NDArray numbers = gather(array.view_as(held, Layout::dense({array.value()->size()})),
                                       apply("right_shift", {places, 1}));
        return where(places & 1, imaginary_of(numbers), real_of(numbers));
    }
    NDArray source = readable(array.view(Layout::dense({size})));
    const graph::Kind kind = source.value()->kind();
    if (kind == graph::Kind::constant || kind == graph::Kind::iota)
        source = record_private_copy(source);
    source = source.view({});
    const std::array<Input, 3> inputs{source, places, size - 1};
    const Dims order = c_order(places.rank());
    return record_map(engine, "gather", array.dtype(), inputs, DType::int64, places.shape(),
                      &order);
}

void scatter(const NDArray& target, const NDArray& places, const NDArray& values,
             std::optional<Op> op, bool are_distinct, std::int64_t row) {
    const EngineLock lock;
    if (Tape* tape = tape_for({target, values})) {
        const NoGrad paused;
        tape->before_write(target);
        scatter(target, places, values, op, are_distinct, row);
        return tape->scattered(target, places, values, op, are_distinct);
    }
    Engine& engine = target.engine();
    if (places.size() == 0) return;
    require_same_device(engine, places);
    require_same_device(engine, values);
    kernels::Scatter how{target.dtype(), op, Order::any, places.size(), values.size() == 1};
    NDArray at = places;
    NDArray written = how.one_value ? values : broadcast_to(values, places.shape());
    if (!are_distinct && (op || !how.one_value)) {
        if (!engine.library().is_cpu()) how.row = row;
        const bool few = engine.library().is_cpu() || how.count / row <= most_one_by_one_on_gpu;
        how.order = few ? Order::one_by_one : Order::sorted;
    }
    if (how.order == Order::sorted) {
        const Sorted sorted = sort_with_order(flatten(places), 0);
        at = sorted.values;
        if (!how.one_value) written = gather(c_copy(written), sorted.order);
    }
    const graph::Handle stored_places = stored(at);
    const graph::Handle stored_values = stored(written);
    kernels::scatter(engine.library(), how, stored_places->block(), stored_values->block(),
                     [&]() -> const runtime::Block& { return exclusive_memory(target); });
}

NDArray compact(const NDArray& array, const NDArray& mask) {
    require_same_device(array.engine(), mask);
    if (tape_for(array)) return gather(array, compact(places_of(array, array.layout()), mask));
    return keep_chosen(&array, mask);
}

NDArray flat_nonzero(const NDArray& array) { return keep_chosen(nullptr, array); }

}  // namespace frit::array
