#include "array/storage.hpp"

#include "array/complex.hpp"
#include "array/record.hpp"
#include "engine/recovery.hpp"
#include "support/arithmetic.hpp"

namespace frit::array {
namespace {

using graph::Handle;
using graph::Kind;

bool is_exclusive(const graph::Value& value) {
    return value.handle_count() == 1 && value.use_count() == 0;
}

// Returns the value's readers if storing them is cheaper than copying the value for a write, and
// otherwise none.
std::vector<Handle> small_readers(const graph::Value& value) {
    std::vector<Handle> readers;
    std::int64_t bytes = 0;
    for (const graph::Edge* use = value.first_use(); use; use = use->next_use) {
        bytes += use->user->bytes();
        if (bytes >= value.bytes()) return {};
        readers.emplace_back(*use->user);
    }
    return readers;
}

// Gives the cell a stored value of the view's dtype that nothing else has.
void make_exclusive(const NDArray& array) {
    Engine& engine = array.engine();
    store_cell(array);
    if (array.value()->handle_count() == 1) engine.compute(small_readers(*array.value()));
    with_memory(engine, "a write in place", [&] {
        store_cell(array);
        graph::Value& value = *array.value();
        if (is_exclusive(value) && value.dtype() == array.dtype()) return;
        const std::int64_t size = divide_up(array.storage_bytes(), graph::size_of(array.dtype()));
        runtime::Block block;
        if (is_exclusive(value)) {
            block = engine.graph().take_block(value);
        } else if (size > 0) {
            block = engine.runtime().duplicate(value.block(), array.storage_bytes());
        }
        array.move_cell_to(engine.graph().add_stored(array.dtype(), {size}, std::move(block)));
    });
}

}  // namespace

void store_cell(const NDArray& array) {
    while (array.value()->kind() != Kind::stored) store_present_value(array);
}

void store_present_value(const NDArray& array) {
    if (array.value()->kind() == Kind::stored) return;
    if (array.value()->kind() == Kind::lost) graph::throw_lost();
    const NDArray whole(array.engine(), array.value(), Layout::dense({array.value()->size()}));
    if (!array.value()->pending()) array.move_cell_to(record_private_copy(whole).value());
    array.engine().compute(std::array{array.value()});
}

std::optional<NDArray> complex_behind(const NDArray& array) {
    const DType whole = array.value()->dtype();
    if (!graph::is_complex(whole) || graph::part_of(whole) != array.dtype()) return std::nullopt;
    Layout layout = array.layout();
    for (int axis = 0; axis < layout.rank(); ++axis) {
        if (layout.strides[axis] % 2 != 0 && layout.shape[axis] > 1) return std::nullopt;
        layout.strides[axis] /= 2;
    }
    layout.offset /= 2;
    return array.view_as(whole, std::move(layout));
}

NDArray whole_cell(const NDArray& array) {
    return array.view(
        Layout::dense({divide_up(array.storage_bytes(), graph::size_of(array.dtype()))}));
}

void retype(const NDArray& array) {
    if (array.is_reinterpreted()) make_exclusive(array);
}

NDArray readable(const NDArray& array) {
    if (const std::optional<NDArray> numbers = complex_behind(array)) {
        return array.layout().offset % 2 == 0 ? real_of(*numbers) : imaginary_of(*numbers);
    }
    retype(array);
    return {array.engine(), array.value(), array.layout()};
}

NDArray contiguous(const NDArray& array, bool from_start) {
    NDArray source = readable(array);
    const graph::Value& value = *source.value();
    const bool starts =
        source.layout().is_contiguous() && (!from_start || source.layout().offset == 0);
    const bool whole_recipe =
        value.pending() && (value.kind() != Kind::map || value.size() == source.size());
    if (starts && (value.kind() == Kind::stored || whole_recipe)) return source;
    return record_private_copy(source);
}

Handle stored(const NDArray& array) {
    Handle result = contiguous(array).value();
    array.engine().runtime().throttle();
    array.engine().compute({&result, 1});
    return result;
}

const runtime::Block& exclusive_memory(const NDArray& array) {
    make_exclusive(array);
    array.value()->forget_range();
    return array.value()->block();
}

bool has_exclusive_memory(const NDArray& array) {
    const graph::Value& value = *array.value();
    return value.kind() == Kind::stored && !array.is_reinterpreted() && is_exclusive(value) &&
           !value.remembers_range();
}

void align(Engine& engine, graph::Value& value) {
    if (!value.block().is_adopted()) return;
    graph::Graph::move_block(value, engine.runtime().duplicate(value.block(), value.bytes()));
}

NDArray from_block(Engine& engine, DType dtype, const Dims& shape, runtime::Block block) {
    return {engine, engine.graph().add_stored(dtype, shape, std::move(block)),
            Layout::dense(shape)};
}

}  // namespace frit::array
