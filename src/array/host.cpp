#include "array/host.hpp"

#include <set>
#include <vector>

#include "array/core/shapes.hpp"
#include "array/elementwise.hpp"
#include "array/function.hpp"
#include "array/storage.hpp"
#include "engine/registry.hpp"
#include "support/lock.hpp"

namespace frit::array {
namespace {

using graph::Handle;
using graph::Kind;

std::vector<Handle> values_of(std::span<const NDArray> arrays, const Engine& engine) {
    std::vector<Handle> values;
    values.reserve(arrays.size());
    for (const NDArray& array : arrays) {
        if (&array.engine() == &engine) values.push_back(array.value());
    }
    return values;
}

// An element such as `a[i]` is a pending copy, and can be read from where it was taken.
graph::Operand behind_copy(graph::Operand operand) {
    const graph::Value& value = *operand.value;
    if (value.kind() != Kind::map || value.recipe().op != "copy" || value.size() != 1 ||
        operand.layout.size() != 1)
        return operand;
    const graph::Operand& source = value.inputs()[0];
    return source.value->recipe().lies_in_memory() && source.value->dtype() == value.dtype()
               ? source
               : operand;
}

}  // namespace

NDArray from_host(Engine& engine, const void* source, DType dtype, const Dims& shape,
                  const Dims& order) {
    const EngineLock lock;
    NDArray result(engine, engine.transfers().upload(source, dtype, permute(shape, order)),
                   dense_in_order(shape, order));
    result.set_inherits_order(false);
    return result;
}

void to_host(const NDArray& array, void* target) {
    const EngineLock lock;
    if (array.is_reinterpreted()) return to_host(readable(array), target);
    graph::Operand source = behind_copy(array.operand());
    Handle held(*source.value);
    const bool part_of_recipe = held->kind() == Kind::map && array.size() < held->size();
    if (part_of_recipe || !source.layout.is_contiguous()) {
        held = {};
        const Dims order = c_order(array.rank());
        held = copy_as(array, array.dtype(), &order).value();
        source.layout.offset = 0;
    }
    array.engine().transfers().download(held, source.layout.offset, array.size(), target);
}

NDArray to_engine(const NDArray& array, Engine& engine) {
    if (&array.engine() == &engine) return array;
    const auto move = [&] {
        const Dims order = memory_order(array.layout());
        std::vector<std::byte> bytes(array.size() * graph::size_of(array.dtype()));
        to_host(array.view(permute(array.layout(), order)), bytes.data());
        NDArray moved = from_host(engine, bytes.data(), array.dtype(), array.shape(), order);
        return array.is_scalar() ? std::move(moved).as_result() : moved;
    };
    const auto back = [&source = array.engine()](GradientFlow& flow) {
        flow.give(0, to_engine(flow.gradient(), source));
    };
    return taped("to_device", std::array{Input(array)}, move,
                 [&](const NDArray&, const Function&) { return Gradient{back, Saves::nothing}; });
}

void compute(std::span<const NDArray> arrays) {
    const EngineLock lock;
    std::set<Engine*> done;
    for (const NDArray& array : arrays) {
        if (done.insert(&array.engine()).second)
            array.engine().compute(values_of(arrays, array.engine()));
    }
}

std::string explain(std::span<const NDArray> arrays, bool with_source) {
    const EngineLock lock;
    Engine& engine = arrays.empty() ? engine::current_engine() : arrays[0].engine();
    return engine.evaluator().explain(values_of(arrays, engine), with_source);
}

void synchronize() {
    const EngineLock lock;
    for (Engine* engine : engine::started_engines()) engine->runtime().synchronize();
}

void flush() {
    const EngineLock lock;
    for (Engine* engine : engine::started_engines()) engine->flush();
}

}  // namespace frit::array
