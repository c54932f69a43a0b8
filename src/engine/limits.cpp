#include "engine/limits.hpp"

#include <algorithm>
#include <utility>

#include "engine/engine.hpp"
#include "support/lock.hpp"

namespace frit::engine {
namespace {

// Pending values may retain as much memory as the live arrays have, within these bounds.
constexpr std::int64_t retained_bytes_always_allowed = 128 << 20;
constexpr std::int64_t retained_share = 8;  // one part in this many of the memory limit
constexpr std::int64_t most_pending_in_batches = 1 << 14;
// That is several milliseconds of float32, beside which a flush loses little by what it cannot
// fuse.
constexpr std::int64_t most_terms_for_compute_unit = 1 << 29;
// A shallower product is bound by memory, and would miss the epilogue that a flush cuts off.
constexpr std::int64_t least_counted_depth = 256;

// Storing a result that is about to be overwritten would force a copy of it.
bool is_final_result(const graph::Value& value) {
    if (value.kind() == graph::Kind::update || !value.recipe().lies_in_memory()) return false;
    const graph::Edge* use = value.first_use();
    return !use || !use->user->recipe().overwrites_input() || use != use->user->inputs().data();
}

}  // namespace

PendingLimits::Postponement::Postponement(PendingLimits& limits) : limits_(limits) {
    limits.flush_if_due();
    ++limits.postponements_;
}

PendingLimits::Batch::Batch(Engine& engine) : limits_(engine.limits()) {
    const EngineLock lock;
    if (engine.graph().pending_count() > most_pending_in_batches) limits_.flush_if_due();
    ++limits_.postponements_;
}

PendingLimits::Batch::~Batch() {
    const EngineLock lock;
    --limits_.postponements_;
}

void PendingLimits::before_recording(graph::Kind kind, graph::Op op, DType dtype) {
    const std::uint64_t operation =
        op.row() << 16 | static_cast<std::uint64_t>(kind) << 8 | static_cast<std::uint64_t>(dtype);
    if (schedule_.must_flush(engine_.graph().pending_count(), operation)) is_flush_due_ = true;
    flush_if_due();
}

void PendingLimits::flush_if_due() {
    if (postponements_ > 0 || !std::exchange(is_flush_due_, false)) return;
    partial_flush();
    schedule_.after_flush(engine_.graph().pending_count());
}

std::int64_t PendingLimits::allowance() const {
    const runtime::Pool& pool = engine_.runtime().pool();
    const auto live =
        static_cast<std::int64_t>(pool.bytes_lent()) - engine_.graph().retained_bytes();
    return std::min(std::max(live, retained_bytes_always_allowed),
                    static_cast<std::int64_t>(pool.budget().limit()) / retained_share);
}

void PendingLimits::limit_retained_bytes() {
    const graph::Graph& graph = engine_.graph();
    retained_after_flush_ = std::min(retained_after_flush_, graph.retained_bytes());
    if (graph.retained_bytes() - retained_after_flush_ <= allowance()) return;
    partial_flush();
    retained_after_flush_ = graph.retained_bytes();
}

void PendingLimits::limit_promised_bytes() {
    const graph::Graph& graph = engine_.graph();
    promised_after_flush_ = std::min(promised_after_flush_, graph.promised_bytes());
    if (graph.promised_bytes() - promised_after_flush_ <= allowance()) return;
    std::vector<graph::Handle> results;
    for (graph::Value* value : graph.pending()) {
        if (is_final_result(*value)) results.emplace_back(*value);
    }
    try {
        engine_.compute(results);
    } catch (const MemoryError&) {  // NOLINT(bugprone-empty-catch): whoever reads them hears of it
    }
    results.clear();
    limit_retained_bytes();
    promised_after_flush_ = graph.promised_bytes();
}

void PendingLimits::limit_pending_terms(std::int64_t results, std::int64_t depth) {
    const codegen::Target& target = engine_.target();
    if (target.style == codegen::Style::cpu || depth < least_counted_depth) return;
    if (pending_terms_ > most_terms_for_compute_unit * target.compute_units) is_flush_due_ = true;
    flush_if_due();
    pending_terms_ += results * depth;
}

void PendingLimits::flush_with(std::span<const graph::Handle> values) {
    partial_flush(values);
    schedule_.after_flush(engine_.graph().pending_count());
    has_flushed_in_iteration_ = true;
}

void PendingLimits::end_iteration() {
    if (!has_flushed_in_iteration_) flush_with({});
    has_flushed_in_iteration_ = false;
}

// Nobody has asked for what is pending, so a value that cannot fit must not fail other work.
void PendingLimits::partial_flush(std::span<const graph::Handle> roots) {
    std::vector<graph::Handle> fitting;
    try {
        return engine_.evaluate(plan::Goal::partial_flush, roots);
    } catch (const MemoryError&) {
        fitting.assign(roots.begin(), roots.end());
        const std::uint64_t left_out = engine_.graph().new_walk();
        const auto is_left_out = [&](const graph::Edge& in) { return in.value->visit == left_out; };
        for (graph::Value* value : engine_.graph().pending()) {
            if (std::cmp_greater(value->bytes(), engine_.runtime().pool().most_available()) ||
                std::ranges::any_of(value->inputs(), is_left_out)) {
                value->visit = left_out;
            } else if (value->named()) {
                fitting.emplace_back(*value);
            }
        }
    }
    engine_.evaluate(plan::Goal::results, fitting);
}

}  // namespace frit::engine
