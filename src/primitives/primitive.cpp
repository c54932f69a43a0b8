#include "primitives/primitive.hpp"

#include "array/record.hpp"
#include "array/storage.hpp"
#include "engine/engine.hpp"
#include "support/lock.hpp"

namespace frit::array::detail {
namespace {

// An array whose value the primitive's kernels can take.
NDArray prepared(Engine& engine, const Input& input, Inputs form) {
    if (!input.array()) {
        engine.require(input.dtype());
        const graph::Recipe constant{.kind = graph::Kind::constant,
                                     .dtype = input.dtype(),
                                     .bits = input.number().bits_as(input.dtype())};
        return {engine, engine.graph().add(constant), {}};
    }
    const NDArray& array = *input.array();
    require_same_device(engine, array);
    if (array.size() == 0) return from_block(engine, array.dtype(), array.shape());
    return form == Inputs::factors ? readable(array) : contiguous(array, form == Inputs::dense);
}

// The first input is prepared last, and the lock is not released after it. A scatter's target must
// not change between here and the moment at which its cell gets the result.
std::vector<NDArray> prepare_all(Engine& engine, const graph::PrimitiveType& type,
                                 std::span<const Input> inputs) {
    std::vector<NDArray> arrays;
    arrays.reserve(inputs.size());
    for (std::size_t i = inputs.size(); i-- > 0;)
        arrays.push_back(prepared(engine, inputs[i], type.inputs));
    std::ranges::reverse(arrays);
    if (!type.in_place) return arrays;
    if (arrays[0].size() != arrays[0].value()->size()) arrays[0] = record_private_copy(arrays[0]);
    for (NDArray& other : std::span(arrays).subspan(1)) {
        if (other.value().get() == arrays[0].value().get()) other = record_private_copy(other);
    }
    return arrays;
}

}  // namespace

Results record_primitive(graph::Recipe recipe, std::span<const Input> inputs) {
    const EngineLock lock;
    Engine& engine = inputs[0].array()->engine();
    const graph::Primitive primitive = recipe.primitive;
    Specs specs;
    specs.reserve(inputs.size());
    for (const Input& input : inputs)
        specs.push_back({input.dtype(), input.array() ? input.array()->shape() : Dims()});
    specs = primitive.type->results(primitive.attributes, specs);
    for (const Spec& spec : specs) {
        check_shape(spec.shape, spec.dtype);
        engine.require(spec.dtype);
    }

    Results results;
    results.reserve(specs.size());
    if (std::ranges::all_of(specs, [](const Spec& spec) { return spec.size() == 0; })) {
        for (const Spec& spec : specs)
            results.push_back(from_block(engine, spec.dtype, spec.shape));
        return results;
    }
    engine.limits().before_recording(recipe.kind, recipe.op, specs[0].dtype);
    if (primitive.is_standalone()) engine.limits().limit_promised_bytes();
    if (primitive.type->inputs == Inputs::factors)
        engine.limits().limit_pending_terms(specs[0].size(),
                                            inputs[0].array()->size() / specs[0].size());
    const std::vector<NDArray> arrays = prepare_all(engine, *primitive.type, inputs);
    std::vector<graph::Operand> operands;
    operands.reserve(arrays.size());
    for (const NDArray& array : arrays) operands.push_back(array.operand());

    for (const Spec& spec : specs) {
        if (!results.empty()) {
            recipe = {.kind = graph::Kind::sibling,
                      .result = static_cast<std::uint8_t>(results.size())};
            operands = {results[0].operand()};
        }
        recipe.dtype = spec.dtype;
        recipe.shape = spec.shape;
        results.emplace_back(engine, engine.graph().add(recipe, operands),
                             Layout::dense(spec.shape));
    }
    return results;
}

}  // namespace frit::array::detail
