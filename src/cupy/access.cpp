#include "cupy/access.hpp"

#include <algorithm>

#include "array/algebra.hpp"
#include "array/core/shapes.hpp"
#include "array/record.hpp"
#include "array/storage.hpp"
#include "engine/recovery.hpp"
#include "engine/registry.hpp"

namespace frit::cupy {

using graph::Kind;

NDArray Access::read(const NDArray& array) {
    if (array.size() == 0) return array;
    NDArray view = array::readable(array);
    const graph::Value& value = *view.value();
    if (value.kind() == Kind::lost) graph::throw_lost();
    const bool whole_recipe =
        value.pending() && (value.kind() != Kind::map || view.size() >= value.size());
    if (value.kind() != Kind::stored && !whole_recipe) view = array::record_private_copy(view);
    return read_.emplace_back(std::move(view));
}

void Access::write(const NDArray& array) {
    if (array.size() > 0) written_.push_back(array);
}

NDArray Access::stage(const NDArray& array, DType dtype) {
    if (array.size() == 0) return array;
    NDArray copy = array::record_private_copy(array::as_dtype(array, dtype));
    write(copy);
    staged_.emplace_back(array, copy);
    return copy;
}

NDArray Access::make(const graph::Dims& shape, DType dtype) {
    array::check_shape(shape, dtype);
    runtime::Block block;
    if (shape.product() > 0) {
        with_memory(engine_, "a kernel's output", [&] {
            block = engine_.library().allocate(shape.product(), graph::size_of(dtype));
        });
    }
    return array::from_block(engine_, dtype, shape, std::move(block));
}

void Access::add_failure_flag() {
    failure_flag_ = array::record_private_copy(array::full(engine_, {1}, 0, DType::int32));
    write(*failure_flag_);
}

void Access::prepare() {
    engine_.runtime().throttle();
    std::vector<graph::Handle> pending;
    for (const std::vector<NDArray>* views : {&read_, &written_}) {
        for (const NDArray& view : *views) {
            if (view.value()->pending()) pending.push_back(view.value());
        }
    }
    engine_.compute(pending);
    pending.clear();  // or a write would have to copy them

    // Views of one cell may differ in dtype, so only the first view of each cell is checked.
    const auto is_shared = [&](const NDArray& view) {
        return !array::has_exclusive_memory(
            *std::ranges::find(written_, view.cell(), &NDArray::cell));
    };
    // Making one exclusive can release the lock, and other threads may then use the others.
    for (auto view = written_.end();
         (view = std::ranges::find_if(written_, is_shared)) != written_.end();) {
        array::exclusive_memory(*view);
    }
}

cl::Argument Access::memory_of(const NDArray& view) {
    if (view.size() == 0) return nullptr;
    if (view.value()->kind() == Kind::lost) graph::throw_lost();
    array::align(view.engine(), *view.value());
    return static_cast<const cl::Memory&>(view.value()->block().buffer());
}

void Access::finish() const {
    for (const auto& [array, copy] : staged_) {
        array::record_write(array, array::as_dtype(copy, array.dtype()));
    }
}

void Access::check_assertions(const std::string& kernel) const {
    const std::int64_t line = failure_flag_ ? array::read_integer(*failure_flag_) : 0;
    if (line == 0) return;
    throw Error(text("{}: the assertion in line {} failed, so what the kernel wrote is incomplete",
                     kernel, line));
}

array::Engine& engine_of(std::span<const array::Input> arguments) {
    array::Engine* engine = nullptr;
    for (const array::Input& argument : arguments) {
        if (!argument.array()) continue;
        if (!engine) engine = &argument.array()->engine();
        array::require_same_device(*engine, *argument.array());
    }
    return engine ? *engine : engine::current_engine();
}

}  // namespace frit::cupy
