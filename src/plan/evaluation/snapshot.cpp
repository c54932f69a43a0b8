#include "plan/evaluation/snapshot.hpp"

#include <algorithm>
#include <bit>

#include "support/arithmetic.hpp"

namespace frit::plan {
namespace {

using graph::Edge;
using graph::Kind;
using graph::Value;

// Only this many of a source's latest symbols are compared. Equal offsets that are further apart
// get two symbols, which costs only a second load.
constexpr int symbols_compared = 16;

}  // namespace

void Snapshot::take(graph::Graph& graph, Goal goal, std::span<const graph::Handle> roots,
                    int alignment) {
    walk_ = graph.new_walk();
    if (goal == Goal::results) {
        collect(roots);
    } else {
        pending_ = graph.pending();
    }
    walk_ = graph.new_walk();
    number_values();

    structure_.goal = goal;
    structure_.nodes.clear();
    structure_.inputs.clear();
    structure_.primitives.clear();
    structure_.dims.clear();
    structure_.residues.clear();
    symbols_.clear();
    for (Value* value : values_) {
        describe(*value);
        for (const Edge& edge : value->inputs()) describe(edge, alignment);
    }
    for (const graph::Handle& root : roots) {
        if (root->pending()) structure_.nodes[root->slot].root = true;
    }
    structure_.write_key(key_);
}

std::vector<std::int64_t> Snapshot::offsets() const {
    std::vector<std::int64_t> all;
    all.reserve(symbols_.size());
    for (const Symbol& symbol : symbols_) all.push_back(symbol.offset);
    return all;
}

void Snapshot::collect(std::span<const graph::Handle> roots) {
    pending_.clear();
    for (const graph::Handle& root : roots) include(*root);
    for (std::size_t next = 0; next < pending_.size();) {
        const Value& value = *pending_[next++];
        for (const Edge& edge : value.inputs()) {
            include(*edge.value);
            // If a pending write will overwrite this input, it is worth storing the input's readers
            // now.
            const Edge& last_use = *edge.value->first_use();
            if (last_use.user->recipe().overwrites_input() &&
                &last_use == last_use.user->inputs().data()) {
                include(*last_use.user);
            }
        }
        if (value.recipe().overwrites_input()) include_readers(value);
    }
    std::sort(pending_.begin(), pending_.end(),
              [](const Value* a, const Value* b) { return a->sequence() < b->sequence(); });
}

void Snapshot::include(Value& value) {
    if (!value.pending() || value.visit == walk_) return;
    value.visit = walk_;
    value.slot = -1;
    pending_.push_back(&value);
    if (value.kind() != Kind::primitive) return;
    for (const Edge* use = value.first_use(); use; use = use->next_use) {
        if (use->user->kind() == Kind::sibling) include(*use->user);
    }
}

// Includes the values that read the old value before the update. Each chain of readers is followed
// as far as the first one that could be stored.
void Snapshot::include_readers(const Value& update) {
    const Value& base = *update.inputs()[0].value;
    if (base.named()) return;  // it will be copied
    const auto mark = static_cast<int>(update.sequence() % (1U << 31));
    tainted_.assign(1, &base);
    while (!tainted_.empty()) {
        const Value& value = *tainted_.back();
        tainted_.pop_back();
        for (const Edge* use = value.first_use(); use; use = use->next_use) {
            Value& reader = *use->user;
            if (reader.sequence() >= update.sequence()) continue;
            include(reader);
            if (std::exchange(reader.slot, mark) == mark) continue;
            if (reader.kind() == Kind::map && !reader.named()) tainted_.push_back(&reader);
        }
    }
}

// Leaves are numbered by their first use, because their ages differ between a loop's iterations.
void Snapshot::number_values() {
    values_.clear();
    notes_.clear();
    const auto number = [&](Value& value) {
        if (std::exchange(value.visit, walk_) == walk_) return;
        value.slot = static_cast<int>(values_.size());
        values_.push_back(&value);
        notes_.emplace_back();
    };
    for (Value* value : pending_) {
        for (const Edge& edge : value->inputs()) {
            number(*edge.value);
            ++notes_[edge.value->slot].uses;
        }
        if (value->recipe().overwrites_input()) {
            notes_[value->inputs()[0].value->slot].last_write = value->inputs().data();
        }
        number(*value);
    }
}

void Snapshot::describe(Value& value) {
    const graph::Recipe& recipe = value.recipe();
    const graph::Axes axes = graph::long_axes(recipe.shape);
    const bool has_axes = value.pending() && recipe.axes != 0;
    const bool pending = value.pending();
    structure_.nodes.push_back({
        .axes = has_axes
                    ? graph::select(recipe.axes, graph::long_axes(value.inputs()[0].layout.shape))
                    : 0,
        .shape = static_cast<std::int32_t>(structure_.dims.size()),
        .rank = static_cast<std::uint8_t>(std::popcount(axes)),
        .input_count = static_cast<std::uint8_t>(value.inputs().size()),
        .kind = recipe.kind,
        .op = pending ? recipe.op : graph::Op(),
        .dtype = recipe.dtype,
        .history = pending ? value.history : graph::History::fresh,
        .root = false,
        .named = value.named(),
        .result = pending ? recipe.result : std::uint8_t{0},
        .is_temporary = value.is_temporary,
        .roll = pending ? recipe.roll : std::int8_t{0},
        .used_outside = value.use_count() > notes_[value.slot].uses,
    });
    if (recipe.kind == Kind::primitive) structure_.primitives.push_back(recipe.primitive);
    add_dims(recipe.shape, axes);
}

void Snapshot::describe(const Edge& edge, int alignment) {
    Notes& source = notes_[edge.value->slot];
    const bool in_memory = edge.value->recipe().lies_in_memory() || source.last_write;
    const graph::Axes axes = edge.user->recipe().primitive.is_standalone()
                                 ? graph::all_axes(edge.layout.rank())
                                 : graph::long_axes(edge.layout.shape);
    structure_.inputs.push_back({
        .offset = in_memory ? 0 : edge.layout.offset,
        .symbol = in_memory ? symbol_for(source, edge.layout.offset, alignment) : no_symbol,
        .source = edge.value->slot,
        .layout = static_cast<std::int32_t>(structure_.dims.size()),
        .rank = static_cast<std::uint16_t>(std::popcount(axes)),
        .avoids_write = source.last_write && source.last_write != &edge &&
                        graph::disjoint(edge.layout, source.last_write->layout),
    });
    add_dims(edge.layout.shape, axes);
    add_dims(edge.layout.strides, axes);
}

int Snapshot::symbol_for(Notes& source, std::int64_t offset, int alignment) {
    int symbol = source.newest_symbol;
    for (int tried = 0; symbol != no_symbol && tried < symbols_compared; ++tried) {
        if (symbols_[symbol].offset == offset) return symbol;
        symbol = symbols_[symbol].older;
    }
    symbols_.push_back({offset, source.newest_symbol});
    structure_.residues.push_back(static_cast<std::uint8_t>(modulo(offset, alignment)));
    return source.newest_symbol = static_cast<int>(symbols_.size()) - 1;
}

void Snapshot::add_dims(const graph::Dims& dims, graph::Axes axes) {
    for (int axis = 0; axis < dims.size(); ++axis) {
        if (graph::contains(axes, axis)) structure_.dims.push_back(dims[axis]);
    }
}

}  // namespace frit::plan
