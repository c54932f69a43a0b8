#pragma once

#include <span>

#include "engine/flush_schedule.hpp"
#include "graph/value.hpp"

namespace frit::engine {

class Engine;

/// Bounds the number of pending operations, and the memory that they retain. When either is too
/// large, a partial flush stores every live value but the short recipes.
class PendingLimits {
public:
    /// Puts off a flush that falls due while it lives. A flush may let other threads run, so a
    /// write that carries over some of an array's old elements would undo their writes to those.
    class Postponement {
    public:
        explicit Postponement(PendingLimits& limits);
        ~Postponement() { --limits_.postponements_; }
        Postponement(const Postponement&) = delete;
        Postponement& operator=(const Postponement&) = delete;

    private:
        PendingLimits& limits_;
    };

    /// Puts off flushes while it lives, also one that was due before, unless very much is pending.
    /// So work that comes in several batches stays together. This takes the engine lock itself.
    class Batch {
    public:
        explicit Batch(Engine& engine);
        ~Batch();
        Batch(const Batch&) = delete;
        Batch& operator=(const Batch&) = delete;

    private:
        PendingLimits& limits_;
    };

    explicit PendingLimits(Engine& engine) : engine_(engine) {}

    /// Call this before an operation looks at its operands, since it may evaluate them.
    void before_recording(graph::Kind kind, graph::Op op, DType dtype);
    /// Call this before more memory comes into the graph.
    void limit_retained_bytes();
    /// Call this before a standalone primitive is recorded. If the pending ones would take too much
    /// memory, it computes them, and their results then count as retained. Otherwise a loop that
    /// adds up such results would become one kernel that needs them all at once.
    void limit_promised_bytes();
    /// Call this before a product is recorded. Once the pending ones are much work for a GPU, it
    /// starts them, so that the GPU runs while the host records what follows.
    void limit_pending_terms(std::int64_t results, std::int64_t depth);
    void note_evaluation() { pending_terms_ = 0; }

    /// A partial flush that also stores `values`. A loop that calls it in each iteration carries no
    /// pending work over, and so has one plan.
    void flush_with(std::span<const graph::Handle> values);
    /// Makes a partial flush, unless `flush_with` has been called in this iteration of a loop.
    void end_iteration();

private:
    std::int64_t allowance() const;
    void flush_if_due();
    void partial_flush(std::span<const graph::Handle> roots = {});

    Engine& engine_;
    FlushSchedule schedule_;
    int postponements_ = 0;
    bool is_flush_due_ = false;
    bool has_flushed_in_iteration_ = true;
    std::int64_t pending_terms_ = 0;  ///< of the products since the last evaluation
    std::int64_t retained_after_flush_ = 0;
    std::int64_t promised_after_flush_ = 0;
};

}  // namespace frit::engine
