#include "graph/graph.hpp"

#include <algorithm>

#include "graph/range_walk.hpp"

namespace frit::graph {
namespace {

bool takes_new_memory(const Value& value) {
    const Primitive& primitive = value.recipe().primitive;
    if (primitive.is_in_place()) return !value.inputs()[0].value->recipe().lies_in_memory();
    return primitive.is_standalone() || value.kind() == Kind::sibling;
}

}  // namespace

void throw_lost() {
    throw DeviceError("an array that this needs was lost when an earlier launch failed");
}

void Value::keep_range(const Range& range, bool is_tight) {
    if (!range_note_) range_note_ = std::make_unique<RangeNote>();
    if (range_note_->is_volatile) return;
    range_note_->range = range;
    range_note_->is_tight = is_tight;
}

int Value::count_miss() {
    if (!range_note_) range_note_ = std::make_unique<RangeNote>();
    return range_note_->is_volatile || range_note_->is_tight ? 0 : ++range_note_->misses;
}

void Value::forget_range() {
    if (remembers_range()) range_note_.reset();
}

void Value::never_keep_range() {
    range_note_ = std::make_unique<RangeNote>(RangeNote{.is_volatile = true});
}

Handle::Handle(Value& value) : value_(&value) {
    value.graph_.count_retained(value, -1);
    ++value.handles_;
}

Handle::~Handle() {
    if (!value_ || --value_->handles_ > 0) return;
    Graph& graph = value_->graph_;
    graph.count_retained(*value_, +1);
    if (value_->use_count_ > 0) return;
    graph.unused_.push_back(value_);
    graph.free_unused();
}

Handle Graph::add(Recipe recipe, std::span<Operand> inputs) {
    std::vector<Edge> edges;
    edges.reserve(inputs.size());
    auto* value = new Value(*this, std::move(recipe), ++values_made_);
    for (Operand& input : inputs) {
        Value& source = *input.value;
        Edge& edge = edges.emplace_back(std::move(input), value, source.first_use_);
        if (edge.next_use) edge.next_use->previous_use = &edge;
        source.first_use_ = &edge;
        ++source.use_count_;
    }
    value->inputs_ = std::move(edges);
    if (value->pending()) {
        value->older_ = std::exchange(newest_, value);
        (value->older_ ? value->older_->newer_ : oldest_) = value;
        ++pending_count_;
        value->is_promised_ = takes_new_memory(*value);
        if (value->is_promised_) promised_bytes_ += value->bytes();
    }
    return Handle(*value);
}

Handle Graph::add_stored(DType dtype, Dims shape, runtime::Block block) {
    Handle value = add({.kind = Kind::stored, .dtype = dtype, .shape = std::move(shape)});
    value->block_ = std::move(block);
    return value;
}

void Graph::store(Value& value, runtime::Block block) {
    keep_inferred_range(value);
    drop_recipe(value);
    value.recipe_.kind = Kind::stored;
    value.block_ = std::move(block);
    count_retained(value, +1);
    free_unused();
}

runtime::Block Graph::take_block(Value& value) {
    count_retained(value, -1);
    value.recipe_.kind = Kind::lost;
    return std::move(value.block_);
}

void Graph::spread_loss() {
    const auto is_lost = [](const Edge& edge) { return edge.value->kind() == Kind::lost; };
    for (Value *value = oldest_, *next = nullptr; value; value = next) {
        next = value->newer_;
        if (std::ranges::none_of(value->inputs_, is_lost)) continue;
        drop_recipe(*value);
        value->recipe_.kind = Kind::lost;
    }
    free_unused();
}

std::vector<Value*> Graph::pending() const {
    std::vector<Value*> values;
    values.reserve(pending_count_);
    for (Value* value = oldest_; value; value = value->newer_) values.push_back(value);
    return values;
}

void Graph::count_retained(const Value& value, int sign) {
    if (value.block_ && !value.named()) retained_bytes_ += sign * value.bytes();
}

void Graph::drop_recipe(Value& value) {
    if (!value.pending()) return;
    (value.older_ ? value.older_->newer_ : oldest_) = value.newer_;
    (value.newer_ ? value.newer_->older_ : newest_) = value.older_;
    --pending_count_;
    if (std::exchange(value.is_promised_, false)) promised_bytes_ -= value.bytes();
    for (const Edge& edge : value.inputs_) {
        Value& source = *edge.value;
        (edge.previous_use ? edge.previous_use->next_use : source.first_use_) = edge.next_use;
        if (edge.next_use) edge.next_use->previous_use = edge.previous_use;
        if (--source.use_count_ == 0 && !source.named()) unused_.push_back(&source);
    }
    value.inputs_ = std::vector<Edge>();
    value.recipe_.primitive = {};
}

void Graph::free_unused() {
    while (!unused_.empty()) {
        Value* value = unused_.back();
        unused_.pop_back();
        count_retained(*value, -1);
        drop_recipe(*value);
        delete value;
    }
}

}  // namespace frit::graph
