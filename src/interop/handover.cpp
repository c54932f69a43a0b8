#include "interop/handover.hpp"

#include "array/storage.hpp"
#include "engine/engine.hpp"

namespace frit::array {

bool can_hand_over(const NDArray& array) {
    const graph::Value& value = *array.value();
    return array.engine().runtime().is_host() && value.size() > 0 && value.handle_count() == 1 &&
           value.use_count() == 0 && !(value.block() && value.block().is_borrowed());
}

std::optional<MappedBlock> hand_over(const NDArray& array,
                                     const std::function<bool()>& still_wanted) {
    if (!can_hand_over(array)) return std::nullopt;
    store_present_value(array);
    if (array.value()->kind() != graph::Kind::stored || !can_hand_over(array)) return std::nullopt;
    graph::Handle value = array.value();
    cl::Mapping mapping = array.engine().runtime().map(value->block());
    const bool is_same = value.get() == array.value().get();
    value = {};
    if (!is_same || !can_hand_over(array) || !still_wanted()) return std::nullopt;
    runtime::Block block = array.engine().graph().take_block(*array.value());
    block.give_to_host();
    return MappedBlock{&array.engine(), std::move(block), std::move(mapping)};
}

NDArray take_over(MappedBlock& memory, DType dtype, std::int64_t count) {
    memory.block.take_from_host();
    NDArray result = from_block(*memory.engine, dtype, {count}, std::move(memory.block));
    memory.engine->transfers().scan_range(*result.value(), memory.mapping.get());
    memory.engine->runtime().unmap(memory.mapping);
    return result;
}

NDArray take_over(Engine& engine, const cl::HostMemory& memory, DType dtype, std::int64_t count) {
    engine.require(dtype);
    NDArray result = from_block(engine, dtype, {count}, engine.runtime().pool().adopt(memory));
    engine.transfers().scan_range(*result.value(), memory.data);
    return result;
}

}  // namespace frit::array
