#include "autograd/backward.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "array/algebra.hpp"
#include "array/writes.hpp"
#include "autograd/total.hpp"
#include "engine/engine.hpp"
#include "support/lock.hpp"

namespace frit::autograd {
namespace {

using Kind = Step::Kind;

void require_rule(const Step& step) {
    if (step.kind == Kind::refused) {
        throw Error(
            text("backward: {} has no gradient; give it detach()ed arrays, or write a "
                 "frit.autograd.Function",
                 step.name));
    }
    if (step.kind == Kind::freed) {
        throw Error(
            text("backward: an earlier backward has freed what {} had saved; detach() what is "
                 "carried over from it, or pass retain_graph=True to it",
                 step.name));
    }
}

class Pass final : public Flow {
public:
    /// Throws before anything changes if a step has no rule.
    Pass(const Link& root, bool retain);

    void run(const NDArray& gradient);
    /// One for each subject, the latest first.
    std::vector<std::shared_ptr<const Hook>> hooks() const;

    const NDArray& gradient() const override { return gradient_.value(); }
    const NDArray* gradient_of(int output) const override;
    bool wants(int input) const override { return inputs_[input].step != nullptr; }
    void give(int input, const NDArray& gradient) override;

private:
    struct Visit {
        explicit Visit(const std::shared_ptr<Step>& reached) : step(reached), total(*reached) {}

        std::shared_ptr<Step> step;
        Total total;
        std::map<int, NDArray> outputs;
    };

    void follow_rule(Visit& visit);
    static void add_to_leaf(Step& leaf, const NDArray& gradient);

    bool retain_;
    std::unordered_map<const Step*, Visit> visits_;
    std::vector<Visit*> order_;
    // Of the step whose rule runs.
    std::vector<Link> inputs_;
    std::optional<NDArray> gradient_;
    std::map<int, NDArray> outputs_;
};

Pass::Pass(const Link& root, bool retain) : retain_(retain), inputs_{root} {
    const EngineLock lock;
    const auto reach = [&](const Link& link) {
        if (!link.step) return;
        const auto [place, is_new] = visits_.try_emplace(link.step.get(), link.step);
        if (is_new) order_.push_back(&place->second);
    };
    reach(root);
    for (std::size_t next = 0; next < order_.size();) {
        const Step& step = *order_[next++]->step;
        require_rule(step);
        std::ranges::for_each(step.inputs, reach);
    }
    std::ranges::sort(order_, std::greater(),
                      [](const Visit* visit) { return visit->step->sequence; });
}

const NDArray* Pass::gradient_of(int output) const {
    const auto found = outputs_.find(output);
    return found == outputs_.end() ? nullptr : &found->second;
}

void Pass::give(int input, const NDArray& gradient) {
    const Link& link = inputs_[input];
    if (link.step) visits_.at(link.step.get()).total.add(link.layout, gradient);
}

void Pass::run(const NDArray& gradient) {
    give(0, gradient);
    std::vector<std::pair<Step*, NDArray>> for_leaves;
    for (Visit* visit : order_) {
        Step& step = *visit->step;
        if (!visit->total.is_reached() && visit->outputs.empty()) continue;
        if (step.kind == Kind::leaf) {
            for_leaves.emplace_back(&step, visit->total.take());
        } else if (step.kind == Kind::output) {
            visits_.at(step.inputs[0].step.get()).outputs.emplace(step.output, visit->total.take());
        } else {
            follow_rule(*visit);
        }
    }
    // Last, so that a rule that throws leaves every gradient as it was.
    const EngineLock lock;
    std::erase_if(for_leaves, [](const auto& each) { return !each.first->active; });
    for (const auto& [leaf, total] : for_leaves) {
        if (leaf->gradient) leaf->gradient->require_writeable();
    }
    for (const auto& [leaf, total] : for_leaves) add_to_leaf(*leaf, total);
}

std::vector<std::shared_ptr<const Hook>> Pass::hooks() const {
    std::vector<std::shared_ptr<const Hook>> all;
    for (const Visit* visit : order_) {
        const std::shared_ptr<const Hook>& hook = visit->step->after_backward;
        const auto is_alike = [&](const auto& other) { return other->subject == hook->subject; };
        if (hook && std::ranges::none_of(all, is_alike)) all.push_back(hook);
    }
    return all;
}

void Pass::follow_rule(Visit& visit) {
    Step& step = *visit.step;
    Rule rule;
    {
        const EngineLock lock;
        require_rule(step);  // another thread may have been here
        if (retain_ || step.holds == Holds::nothing) {
            std::tie(rule, inputs_) = std::tie(step.rule, step.inputs);
        } else {
            rule = std::exchange(step.rule, {});
            inputs_ = std::exchange(step.inputs, {});
            step.kind = Kind::freed;
        }
    }
    outputs_ = std::move(visit.outputs);
    if (outputs_.empty()) gradient_ = visit.total.take();
    rule(*this);
    gradient_.reset();
    outputs_.clear();
}

void Pass::add_to_leaf(Step& leaf, const NDArray& gradient) {
    const Dims order = array::memory_order(leaf.layout);
    NDArray own = array::copy_as(gradient, leaf.dtype, &order);
    if (!leaf.gradient) {
        leaf.gradient = std::move(own);
        return;
    }
    const NDArray so_far = *leaf.gradient;
    array::assign(so_far, so_far + own);
}

}  // namespace

void backward(const NDArray& result, const std::optional<NDArray>& gradient, bool retain) {
    const Link root = link_to(result);
    if (!root.step) {
        throw Error(
            "backward: this array does not require gradients; none of its inputs does, or it was "
            "made under no_grad or from integers");
    }
    if (gradient ? gradient->shape() != result.shape() : result.size() != 1) {
        throw ValueError(text("backward: a result of shape {} needs a gradient of that shape{}",
                              to_text(result.shape()),
                              gradient ? ", not " + to_text(gradient->shape()) : ""));
    }
    if (gradient) array::require_same_device(result.engine(), *gradient);
    const array::NoGrad paused;
    std::vector<std::shared_ptr<const Hook>> hooks;
    {
        Pass pass(root, retain);
        pass.run(gradient ? array::copy_as(*gradient, result.dtype())
                          : array::full(result.engine(), result.shape(), 1, result.dtype()));
        hooks = pass.hooks();
    }
    for (const auto& hook : hooks) hook->run();
    // Without an optimiser, a loop would be cut at a worse place than this, after many turns.
    const EngineLock lock;
    result.engine().limits().end_iteration();
}

}  // namespace frit::autograd
