#pragma once

#include <deque>
#include <memory>
#include <span>

#include "engine/late_check.hpp"
#include "engine/limits.hpp"
#include "engine/transfers.hpp"
#include "graph/graph.hpp"
#include "kernels/library.hpp"
#include "plan/evaluation/evaluator.hpp"

namespace frit::engine {

enum class Mode : std::uint8_t {
    lazy,   ///< on a queue of Frit's own
    eager,  ///< on a user's queue, where each operation is computed at its call
};

/// The graph of one queue, and the parts that evaluate it. An engine must outlive its arrays, which
/// keep it alive if it is held by a `shared_ptr`. Hold the engine lock; any call but the accessors
/// may release it for a while.
class Engine : public std::enable_shared_from_this<Engine> {
public:
    explicit Engine(cl::Queue queue, Mode mode = Mode::lazy);

    bool is_eager() const { return mode_ == Mode::eager; }
    const codegen::Target& target() const { return evaluator_.target(); }

    runtime::Runtime& runtime() { return runtime_; }
    graph::Graph& graph() { return graph_; }
    plan::Evaluator& evaluator() { return evaluator_; }
    kernels::Library& library() { return library_; }
    PendingLimits& limits() { return limits_; }
    Transfers& transfers() { return transfers_; }
    /// The oldest comes first.
    std::deque<LateCheck>& late_checks() { return late_checks_; }

    bool supports(DType dtype) const {
        return target().has_float64 || graph::part_of(dtype) != DType::float64;
    }
    /// Throws `NoFloat64` if the device cannot compute in `dtype`.
    void require(DType dtype) const;

    /// Enqueues the work for `goal`. An error gets the names of the operations that failed.
    void evaluate(plan::Goal goal, std::span<const graph::Handle> roots = {});
    /// Enqueues the work that stores these values, and does not wait for it.
    void compute(std::span<const graph::Handle> values);
    /// Stores every live value that is not a cheap recipe, and waits.
    void flush();

private:
    Mode mode_;
    runtime::Runtime runtime_;
    graph::Graph graph_;
    plan::Evaluator evaluator_;
    kernels::Library library_;
    PendingLimits limits_{*this};
    Transfers transfers_{*this};
    std::deque<LateCheck> late_checks_;
};

}  // namespace frit::engine
