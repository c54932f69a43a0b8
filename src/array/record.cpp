#include "array/record.hpp"

#include <array>

#include "array/complex.hpp"
#include "array/core/shapes.hpp"
#include "array/derivatives.hpp"
#include "array/storage.hpp"
#include "engine/engine.hpp"
#include "support/lock.hpp"

namespace frit::array {
namespace {

using graph::Handle;
using graph::Kind;
using graph::Operand;

constexpr std::size_t most_operands = 3;

Handle add_copy(graph::Graph& graph, Operand source) {
    graph::Recipe recipe{Kind::map, "copy", source.value->dtype(), source.layout.shape};
    return graph.add(std::move(recipe), {&source, 1});
}

// Returns a value with just these elements, in this order. A whole value is shared, not copied.
Handle own_value(graph::Graph& graph, Operand source) {
    const bool whole =
        source.layout.is_contiguous() && source.layout.size() == source.value->size();
    if (whole && source.value->kind() != Kind::iota) return Handle(*source.value);
    return add_copy(graph, std::move(source));
}

bool can_be_read_as_they_are(Engine& engine, std::span<const Input> inputs) {
    bool plain = true;
    for (const Input& input : inputs) {
        if (!input.array()) continue;
        if (&input.array()->engine() != &engine) require_same_device(engine, *input.array());
        plain = plain && !input.array()->is_reinterpreted();
    }
    return plain;
}

void write_reinterpreted(const NDArray& target, const NDArray& source) {
    const NDArray written = readable(source);
    if (const std::optional<NDArray> numbers = complex_behind(target)) {
        const engine::PendingLimits::Postponement postponement(target.engine().limits());
        const bool is_real = target.layout().offset % 2 == 0;
        return record_write(
            *numbers, complex_of(is_real ? written : real_of(*numbers),
                                 is_real ? imaginary_of(*numbers) : written, numbers->dtype()));
    }
    retype(target);
    record_write(target, written);
}

NDArray add_map(Engine& engine, Op op, DType result, std::span<const Input> inputs,
                DType number_dtype, const Dims& shape, const Dims* order) {
    check_shape(shape, result);
    engine.require(result);
    engine.limits().before_recording(Kind::map, op, result);
    if (!can_be_read_as_they_are(engine, inputs)) {
        // Reading one view can change the dtype of another's cell, so each is taken as it is now.
        std::vector<NDArray> taken;
        taken.reserve(inputs.size());
        std::vector<Input> plain(inputs.begin(), inputs.end());
        for (Input& input : plain) {
            if (input.array()) input = taken.emplace_back(readable(*input.array()));
        }
        return add_map(engine, op, result, plain, number_dtype, shape, order);
    }
    graph::Graph& graph = engine.graph();
    std::array<Handle, most_operands> constants;
    std::array<Operand, most_operands> operands;
    std::array<const Layout*, most_operands> layouts{};
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (const NDArray* array = inputs[i].array()) {
            operands[i].value = array->value().get();
            operands[i].layout = array->layout();
        } else {
            engine.require(number_dtype);
            constants[i] = graph.add({.kind = Kind::constant,
                                      .dtype = number_dtype,
                                      .bits = inputs[i].number().bits_as(number_dtype)});
            operands[i].value = constants[i].get();
        }
        if (operands[i].layout.shape != shape) {
            operands[i].layout = broadcast(operands[i].layout, shape);
        }
        layouts[i] = &operands[i].layout;
    }
    if (shape.product() == 0) return from_block(engine, result, shape);

    // A value is always in C order, so its axes are the array's axes, sorted from slowest to
    // fastest.
    const Dims lying = order ? *order : memory_order(std::span(layouts).first(inputs.size()));
    const auto used = std::span(operands).first(inputs.size());
    if (!std::is_sorted(lying.begin(), lying.end())) {
        for (Operand& operand : used) operand.layout = permute(operand.layout, lying);
    }
    const bool only_copies = op == "copy" && inputs[0].array() && inputs[0].dtype() == result;
    Handle value = only_copies ? own_value(graph, std::move(used[0]))
                               : graph.add({Kind::map, op, result, used[0].layout.shape}, used);
    return {engine, std::move(value), dense_in_order(shape, lying)};
}

}  // namespace

NDArray record_map(Engine& engine, Op op, DType result, std::span<const Input> inputs,
                   DType number_dtype, const Dims& shape, const Dims* order) {
    const EngineLock lock;
    return taped(
        op->name, inputs,
        [&] { return add_map(engine, op, result, inputs, number_dtype, shape, order); },
        [&](const NDArray& mapped, const Function& function) {
            return gradient_of_map(op, inputs, mapped, function);
        });
}

NDArray record_reduction(Op op, const NDArray& array, Axes axes) {
    const EngineLock lock;
    Engine& engine = array.engine();
    const Layout kept = select(array.layout(), ~axes);
    if (kept.size() == 0) return from_block(engine, array.dtype(), kept.shape);
    engine.limits().before_recording(Kind::reduce, op, array.dtype());
    if (array.is_reinterpreted()) return record_reduction(op, readable(array), axes);

    const Dims order = memory_order(array.layout());
    Operand operand{array.value().get(), permute(array.layout(), order)};
    Axes folded = 0;
    Dims kept_order;
    for (int place = 0; place < order.size(); ++place) {
        const auto axis = static_cast<int>(order[place]);
        if (graph::contains(axes, axis)) {
            folded |= graph::axis_bit(place);
        } else {
            kept_order.push_back(std::popcount(~axes & graph::all_axes(axis)));
        }
    }
    graph::Recipe recipe{Kind::reduce, op, array.dtype(), permute(kept.shape, kept_order), folded};
    Handle value = kept.size() == array.size()
                       ? own_value(engine.graph(), std::move(operand))
                       : engine.graph().add(std::move(recipe), {&operand, 1});
    return {engine, std::move(value), dense_in_order(kept.shape, kept_order)};
}

void record_write(const NDArray& target, const NDArray& source, bool in_place) {
    const EngineLock lock;
    if (target.size() == 0 ||
        (target.cell() == source.cell() && target.layout() == source.layout()))
        return;
    require_same_device(target.engine(), source);
    target.engine().limits().before_recording(Kind::update, {}, target.dtype());
    if (target.is_reinterpreted() || source.is_reinterpreted())
        return write_reinterpreted(target, source);
    graph::Graph& graph = target.engine().graph();

    // Walk the target forwards through memory.
    const Dims order = memory_order(target.layout());
    std::array operands{Operand{target.value().get(), permute(target.layout(), order)},
                        Operand{source.value().get(), permute(source.layout(), order)}};
    auto& [old, written] = operands;
    for (int axis = 0; axis < order.size(); ++axis) {
        if (old.layout.strides[axis] >= 0) continue;
        reverse_axis(old.layout, axis);
        reverse_axis(written.layout, axis);
    }
    if (!in_place && old.layout.is_contiguous() && old.layout.size() == old.value->size()) {
        return target.move_cell_to(own_value(graph, std::move(written)));
    }
    // The planner needs a value that it can store if the two overlap.
    Handle copy;
    if (written.value == old.value) {
        copy = add_copy(graph, written);
        written = {copy.get(), Layout::dense(written.layout.shape)};
    }
    graph::Recipe recipe{Kind::update, {}, target.dtype(), old.value->recipe().shape};
    target.move_cell_to(graph.add(std::move(recipe), operands));
}

NDArray record_private_copy(const NDArray& array) {
    const EngineLock lock;
    if (array.is_reinterpreted()) return record_private_copy(readable(array));
    return {array.engine(), add_copy(array.engine().graph(), array.operand()),
            Layout::dense(array.shape())};
}

NDArray record_iota(Engine& engine, const Dims& shape) {
    const EngineLock lock;
    check_shape(shape, DType::int64);
    Handle value = engine.graph().add({.kind = Kind::iota, .dtype = DType::int64, .shape = shape});
    return {engine, std::move(value), Layout::dense(shape)};
}

}  // namespace frit::array
