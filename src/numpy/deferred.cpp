#include "numpy/deferred.hpp"

#include <algorithm>

#include "array/algebra.hpp"
#include "array/storage.hpp"
#include "array/writes.hpp"
#include "engine/engine.hpp"
#include "support/lock.hpp"

namespace frit::array {
namespace {

// A longer function is resolved, so that a loop over one selection keeps no growing list.
constexpr std::size_t most_deferred_operations = 256;

NDArray present_elements(const NDArray& array) {
    const EngineLock lock;
    return readable(array);
}

NDArray apply_or_cast(Op op, DType cast, std::span<const Input> inputs) {
    return op == "copy" ? copy_as(*inputs[0].array(), cast) : apply(op, inputs);
}

// One operation may be several maps, as on complex numbers, or a cheaper one, as `x ** 2` is.
int cost_of_maps_after(std::uint64_t sequence, const NDArray& result) {
    const std::uint64_t walk = result.engine().graph().new_walk();
    int cost = 0;
    for (std::vector<graph::Value*> open{result.value().get()}; !open.empty();) {
        graph::Value& value = *open.back();
        open.pop_back();
        if (value.sequence() <= sequence || value.kind() != graph::Kind::map ||
            std::exchange(value.visit, walk) == walk) {
            continue;
        }
        cost += value.recipe().op->cost;
        for (const graph::Edge& input : value.inputs()) open.push_back(input.value);
    }
    return cost;
}

const Deferred* deferred_in(const Deferred::Operand& operand) {
    const auto* selection = std::get_if<const Deferred*>(&operand);
    return selection ? *selection : nullptr;
}

// The check for negative exponents must see the chosen ones alone.
bool has_signed_exponents(Op op, std::span<const Deferred::Operand> operands) {
    if (op != "power") return false;
    if (const Deferred* selection = deferred_in(operands[1]))
        return graph::is_signed(selection->dtype());
    const auto* array = std::get_if<NDArray>(&operands[1]);
    return array && graph::is_signed(array->dtype());
}

}  // namespace

/// A selection from `source`, or else `op`. It holds no result for all elements, since the planner
/// would take that for a live array.
struct Deferred::Operation {
    std::optional<NDArray> source;
    mutable std::optional<NDArray> chosen;  ///< from the source, once that has been needed
    mutable int passes = 0;
    Op op;
    DType cast = DType::bool_;  ///< what a "copy" gives
    std::vector<std::variant<const Operation*, NDArray, Number>> inputs;
    int cost = 0;
};

Deferred::Deferred(std::shared_ptr<Mask> mask, const NDArray& array)
    : mask_(std::move(mask)),
      all_(present_elements(array)),
      operations_{std::make_shared<Operation>(Operation{.source = all_})} {}

Dims Deferred::row_shape() const {
    return select(all_.shape(), ~graph::all_axes(mask_->flags().rank()));
}

Dims Deferred::shape() const {
    Dims shape{mask_->count()};
    for (const std::int64_t extent : row_shape()) shape.push_back(extent);
    return shape;
}

int Deferred::cost() const {
    int total = 0;
    for (const auto& each : operations_) total += each->cost;
    return total;
}

std::int64_t Deferred::held_bytes() const {
    std::int64_t total = mask_->flags().storage_bytes();
    // A flush may store the function of all elements.
    if (!operations_.back()->source) total += all_.storage_bytes();
    for (const auto& each : operations_) total += each->source ? each->source->storage_bytes() : 0;
    return total;
}

bool Deferred::is_partly_resolved() const {
    const EngineLock lock;
    return std::ranges::any_of(operations_,
                               [](const auto& each) { return each->chosen.has_value(); });
}

int Deferred::passes() const {
    const EngineLock lock;
    int most = 0;
    for (const auto& each : operations_) most = std::max(most, each->passes);
    return most;
}

void Deferred::count_pass() const {
    const EngineLock lock;
    for (const auto& each : operations_) ++each->passes;
}

Deferred Deferred::record(Op op, DType cast, std::span<const Operand> operands) {
    const EngineLock lock;
    Operation added{.op = op, .cast = cast};
    added.inputs.reserve(operands.size());
    Operations operations;
    std::shared_ptr<Mask> mask;
    std::vector<Input> inputs;
    std::uint64_t newest = 0;
    for (const Operand& operand : operands) {
        if (const Deferred* selection = deferred_in(operand)) {
            mask = selection->mask_;
            const auto earlier = std::ssize(operations);
            for (const auto& each : selection->operations_) {
                if (std::count(operations.begin(), operations.begin() + earlier, each) == 0)
                    operations.push_back(each);
            }
            added.inputs.emplace_back(selection->operations_.back().get());
            inputs.emplace_back(selection->all_);
        } else if (const auto* array = std::get_if<NDArray>(&operand)) {
            inputs.emplace_back(std::get<NDArray>(added.inputs.emplace_back(readable(*array))));
        } else {
            inputs.emplace_back(std::get<Number>(operand));
            added.inputs.emplace_back(std::get<Number>(operand));
        }
        if (const NDArray* array = inputs.back().array())
            newest = std::max(newest, array->value()->sequence());
    }
    NDArray all = apply_or_cast(op, cast, inputs);
    added.cost = cost_of_maps_after(newest, all);
    operations.push_back(std::make_shared<Operation>(std::move(added)));
    return {std::move(mask), std::move(all), std::move(operations)};
}

std::optional<Deferred> Deferred::apply(Op op, std::span<const Operand> operands) {
    if (has_signed_exponents(op, operands)) return std::nullopt;
    const Deferred* widest = nullptr;
    for (const Operand& operand : operands) {
        const Deferred* selection = deferred_in(operand);
        if (selection && (!widest || selection->all_.size() > widest->all_.size()))
            widest = selection;
    }
    if (!widest) return std::nullopt;
    // No operand may meet the selected axis but through the mask, or make the rows any larger.
    Dims one_row{1};
    for (const std::int64_t extent : widest->row_shape()) one_row.push_back(extent);
    const auto lines_up = [&](const Operand& operand) {
        if (const auto* array = std::get_if<NDArray>(&operand))
            return broadcasts_to(array->shape(), one_row);
        const Deferred* selection = deferred_in(operand);
        return !selection || (selection->rank() == widest->rank() &&
                              selection->operations_.size() < most_deferred_operations &&
                              widest->mask_->matches(selection->mask_->flags()) &&
                              broadcasts_to(selection->all_.shape(), widest->all_.shape()));
    };
    if (!std::ranges::all_of(operands, lines_up)) return std::nullopt;
    return record(op, widest->dtype(), operands);
}

Deferred Deferred::cast_to(DType dtype) const {
    return dtype == all_.dtype() ? *this : record("copy", dtype, std::array{Operand(this)});
}

bool Deferred::lines_up_with(const NDArray& target, const NDArray& flags) const {
    return target.rank() == all_.rank() && mask_->matches(flags) &&
           broadcasts_to(all_.shape(), target.shape());
}

void Deferred::assign_to(const NDArray& target) const {
    assign_where(target, mask_->over(target.rank()), all_);
}

void Deferred::scatter_to(const NDArray& target) const {
    const std::vector<Subscript> key = mask_->indices();
    set_items(target, key, resolve());
}

NDArray Deferred::resolve() const {
    const EngineLock lock;
    std::vector<NDArray> results;
    results.reserve(operations_.size());
    const auto result_of = [&](const Operation* operation) -> const NDArray& {
        const auto is_it = [&](const auto& each) { return each.get() == operation; };
        return results[std::ranges::find_if(operations_, is_it) - operations_.begin()];
    };
    for (const auto& each : operations_) {
        if (each->source) {
            if (!each->chosen) each->chosen = mask_->select(*each->source);
            results.push_back(copy_as(NDArray(*each->chosen), each->source->dtype()));
            continue;
        }
        std::vector<Input> inputs;
        for (const auto& input : each->inputs) {
            if (const auto* operation = std::get_if<const Operation*>(&input)) {
                inputs.emplace_back(result_of(*operation));
            } else if (const auto* array = std::get_if<NDArray>(&input)) {
                inputs.emplace_back(*array);
            } else {
                inputs.emplace_back(std::get<Number>(input));
            }
        }
        results.push_back(apply_or_cast(each->op, each->cast, inputs));
    }
    return results.back();
}

}  // namespace frit::array
