#include "autograd/backward.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "array/algebra.hpp"
#include "array/writes.hpp"
#include "autograd/gradient_sum.hpp"
#include "engine/engine.hpp"
#include "numpy/reductions.hpp"
#include "support/lock.hpp"

namespace frit::autograd {
namespace {

using array::GradientFlow;
using array::Hook;
using array::Link;
using array::Rule;
using array::Saves;
using graph::Dims;
using Kind = TapeEntry::Kind;

void require_rule(const TapeEntry& entry) {
    if (entry.kind == Kind::refused) {
        throw Error(
            text("backward: {} has no gradient; give it detach()ed arrays, or write a "
                 "frit.autograd.Function",
                 entry.name));
    }
    if (entry.kind == Kind::freed) {
        throw Error(
            text("backward: an earlier backward has freed what {} had saved; detach() what is "
                 "carried over from it, or pass retain_graph=True to it",
                 entry.name));
    }
}

class BackwardPass final : public GradientFlow {
public:
    /// Throws before anything changes if an entry has no rule.
    BackwardPass(const Link& root, bool retain);

    void run(const NDArray& gradient);
    /// Returns one hook for each subject, the latest first.
    std::vector<std::shared_ptr<const Hook>> hooks() const;

    const NDArray& gradient() const override { return gradient_.value(); }
    const NDArray* gradient_of(int output) const override;
    bool wants(int input) const override { return inputs_[input].entry != nullptr; }
    void give(int input, const NDArray& gradient) override;

private:
    struct Visit {
        explicit Visit(const std::shared_ptr<TapeEntry>& reached) : entry(reached), sum(*reached) {}

        std::shared_ptr<TapeEntry> entry;
        GradientSum sum;
        std::map<int, NDArray> outputs;
    };

    void follow_rule(Visit& visit);
    static void add_to_leaf(TapeEntry& leaf, const NDArray& gradient);

    bool retain_;
    std::unordered_map<const TapeEntry*, Visit> visits_;
    std::vector<Visit*> order_;
    // These belong to the entry whose rule is running.
    std::vector<Link> inputs_;
    std::optional<NDArray> gradient_;
    std::map<int, NDArray> outputs_;
};

BackwardPass::BackwardPass(const Link& root, bool retain) : retain_(retain), inputs_{root} {
    const EngineLock lock;
    const auto reach = [&](const Link& link) {
        if (!link.entry) return;
        const auto [place, is_new] = visits_.try_emplace(link.entry.get(), link.entry);
        if (is_new) order_.push_back(&place->second);
    };
    reach(root);
    for (std::size_t next = 0; next < order_.size();) {
        const TapeEntry& entry = *order_[next++]->entry;
        require_rule(entry);
        std::ranges::for_each(entry.inputs, reach);
    }
    std::ranges::sort(order_, std::greater(),
                      [](const Visit* visit) { return visit->entry->sequence; });
}

const NDArray* BackwardPass::gradient_of(int output) const {
    const auto found = outputs_.find(output);
    return found == outputs_.end() ? nullptr : &found->second;
}

void BackwardPass::give(int input, const NDArray& gradient) {
    const Link& link = inputs_[input];
    if (link.entry) visits_.at(link.entry.get()).sum.add(link.layout, gradient);
}

void BackwardPass::run(const NDArray& gradient) {
    give(0, gradient);
    std::vector<std::pair<TapeEntry*, NDArray>> for_leaves;
    for (Visit* visit : order_) {
        TapeEntry& entry = *visit->entry;
        if (!visit->sum.is_reached() && visit->outputs.empty()) continue;
        if (entry.kind == Kind::leaf) {
            for_leaves.emplace_back(&entry, visit->sum.take());
        } else if (entry.kind == Kind::output) {
            visits_.at(entry.inputs[0].entry.get())
                .outputs.emplace(entry.output, visit->sum.take());
        } else {
            follow_rule(*visit);
        }
    }
    // The leaves change last, so that a rule that throws leaves every gradient as it was.
    const EngineLock lock;
    std::erase_if(for_leaves, [](const auto& each) { return !each.first->active; });
    for (const auto& [leaf, sum] : for_leaves) {
        if (leaf->gradient) leaf->gradient->require_writeable();
    }
    for (const auto& [leaf, sum] : for_leaves) add_to_leaf(*leaf, sum);
}

std::vector<std::shared_ptr<const Hook>> BackwardPass::hooks() const {
    std::vector<std::shared_ptr<const Hook>> all;
    for (const Visit* visit : order_) {
        const std::shared_ptr<const Hook>& hook = visit->entry->after_backward;
        const auto is_alike = [&](const auto& other) { return other->subject == hook->subject; };
        if (hook && std::ranges::none_of(all, is_alike)) all.push_back(hook);
    }
    return all;
}

void BackwardPass::follow_rule(Visit& visit) {
    TapeEntry& entry = *visit.entry;
    Rule rule;
    {
        const EngineLock lock;
        require_rule(entry);  // another thread may have been here
        if (retain_ || entry.saves == Saves::nothing) {
            std::tie(rule, inputs_) = std::tie(entry.rule, entry.inputs);
        } else {
            rule = std::exchange(entry.rule, {});
            inputs_ = std::exchange(entry.inputs, {});
            entry.kind = Kind::freed;
        }
    }
    outputs_ = std::move(visit.outputs);
    if (outputs_.empty()) gradient_ = visit.sum.take();
    rule(*this);
    gradient_.reset();
    outputs_.clear();
}

void BackwardPass::add_to_leaf(TapeEntry& leaf, const NDArray& gradient) {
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
    const Link root = array::link_to(result);
    if (!root.entry) {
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
        BackwardPass pass(root, retain);
        pass.run(gradient ? array::copy_as(*gradient, result.dtype())
                          : array::full(result.engine(), result.shape(), 1, result.dtype()));
        hooks = pass.hooks();
    }
    for (const auto& hook : hooks) hook->run();
    // A loop without an optimiser would otherwise get its partial flush only after many iterations,
    // and at a worse point than this.
    const EngineLock lock;
    result.engine().limits().end_iteration();
}

}  // namespace frit::autograd
