// A gather is a map, so that it fuses with the arithmetic on its places and on its result. It lives
// beside the scatter because each is the other's gradient.

#include "array/complex.hpp"
#include "array/record.hpp"
#include "array/storage.hpp"
#include "primitives/primitive.hpp"
#include "support/lock.hpp"

namespace frit::array {
namespace {

NDArray record_gather(const NDArray& array, const NDArray& places) {
    Engine& engine = array.engine();
    if (places.size() == 0) return from_block(engine, array.dtype(), places.shape());
    const DType held = array.value()->dtype();
    if (graph::is_complex(held) && graph::part_of(held) == array.dtype()) {
        const NDArray numbers = gather(array.view_as(held, Layout::dense({array.value()->size()})),
                                       apply("right_shift", {places, 1}));
        return where(places & 1, imaginary_of(numbers), real_of(numbers));
    }
    NDArray source = readable(whole_cell(array));
    const std::int64_t size = source.size();
    const graph::Kind kind = source.value()->kind();
    if (kind == graph::Kind::constant || kind == graph::Kind::iota)
        source = record_private_copy(source);
    source = source.view({});
    const std::array<Input, 3> inputs{source, places, size - 1};
    const Dims order = c_order(places.rank());
    return record_map(engine, "gather", array.dtype(), inputs, DType::int64, places.shape(),
                      &order);
}

// The places may reach beyond the view, so the gradient is taken for every element that the array's
// tape entry covers.
NDArray run_on_tape(const NDArray& array) {
    const std::shared_ptr<TapeEntry>& entry = array.origin();
    if (!is_taped(array) || link_to(array).entry != entry) return array;
    return array.with_layout(array.dtype(), {{entry->size}, {1}, entry->first});
}

Gradient gradient_of_gather(const Layout& run, const NDArray& places, std::int64_t row) {
    return {[run, places = saved(places), row](GradientFlow& flow) {
        const NDArray& g = flow.gradient();
        const NDArray sums = full(g.engine(), {run.size()}, 0, g.dtype());
        const NDArray own = places - run.offset;
        scatter(sums, where(own < run.size(), own, -1), g, Op("add"), false, row);
        flow.give(0, sums);
    }};
}

}  // namespace

NDArray places_of(const NDArray& array, const Layout& layout) {
    // As a constant, the offset is no part of the plan's key.
    const NDArray ramp = record_iota(array.engine(), {storage_size(array)});
    const Dims order = c_order(layout.rank());
    return copy_as(ramp.view({layout.shape, layout.strides}), DType::int64, &order) + layout.offset;
}

NDArray gather(const NDArray& array, const NDArray& places, std::int64_t row) {
    const EngineLock lock;
    const NDArray run = run_on_tape(array);
    return taped(
        "indexing with an array", std::array{Input(run)},
        [&] { return record_gather(array, places); },
        [&](const NDArray&, const Function&) {
            return gradient_of_gather(run.layout(), places, row);
        });
}

}  // namespace frit::array
