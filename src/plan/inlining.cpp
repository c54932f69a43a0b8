#include "plan/inlining.hpp"

#include <algorithm>
#include <optional>

#include "codegen/work.hpp"

namespace frit::plan {
namespace {

constexpr int most_cost_to_broadcast = 8;
constexpr std::size_t most_recomputations = 3;
// Past this, each link of a long chain would be computed from its start, by a kernel of its own.
constexpr int most_cost_to_expand = 64;

// Users come first, so by its turn a node knows every way in which it is read.
class Inliner {
public:
    Inliner(Draft& draft, const codegen::Target& target)
        : draft_(draft), target_(target), uses_(draft.size()), inputs_(draft.size()) {
        for (int i = static_cast<int>(draft.size()) - 1; i >= 0; --i) {
            if (!draft[i].pending()) continue;
            if (!draft[i].anchor) {
                const std::string_view obstacle = try_to_inline(i);
                if (!obstacle.empty()) draft[i].make_anchor(obstacle);
            }
            if (draft[i].anchor) start_task(i);
        }
    }

    // Makes an anchor of each update's source that overlaps its target. False if there was none.
    bool separate_overlaps() {
        bool found = false;
        for (const Task& task : tasks_) {
            const Node& node = draft_[task.anchor];
            if (node.kind != Kind::update) continue;
            if (std::any_of(task.reads.begin(), task.reads.end(),
                            [&](const Read& read) { return clashes(node, read); })) {
                draft_[node.inputs[1].node].make_anchor("overlaps what it is written to");
                found = true;
            }
        }
        return found;
    }

    std::vector<Task> finish() {
        for (std::size_t i = 0; i < draft_.size(); ++i) {
            if (draft_[i].is_inlined()) draft_[i].inputs = std::move(inputs_[i]);
        }
        std::reverse(tasks_.begin(), tasks_.end());
        return std::move(tasks_);
    }

private:
    struct Uses {
        std::optional<Layout> view;
        bool several_views = false;
        std::vector<int> tasks;
    };

    void start_task(int anchor) {
        const Node& node = draft_[anchor];
        tasks_.push_back({.anchor = anchor});
        const auto inputs = std::span(node.inputs).subspan(node.kind == Kind::update ? 1 : 0);
        for (const Read& input : inputs) {
            add_read(tasks_.back().reads, input);
            note_use(input, static_cast<int>(tasks_.size()) - 1);
        }
    }

    void note_use(const Read& read, int task) {
        if (!draft_[read.node].is_inlined()) return;
        Uses& uses = uses_[read.node];
        if (!uses.view) uses.view = read.layout;
        uses.several_views = uses.several_views || *uses.view != read.layout;
        if (std::find(uses.tasks.begin(), uses.tasks.end(), task) == uses.tasks.end()) {
            uses.tasks.push_back(task);
        }
    }

    // Returns what stands in the way, if anything does.
    std::string_view try_to_inline(int node) {
        const Uses& uses = uses_[node];
        if (uses.several_views || !uses.view) return "read through several index maps";
        const Layout& view = *uses.view;
        if (view.is_broadcast() && view.size() > codegen::small_size &&
            cone_of(draft_, node).cost > most_cost_to_broadcast) {
            return "costly and broadcast";
        }
        if (uses.tasks.size() > most_recomputations) {
            const Cone cone = cone_of(draft_, node);
            if (!cone.expands || cone.cost > most_cost_to_expand) return "needed by many kernels";
        }
        std::vector<Read> inputs = draft_[node].inputs;
        for (Read& input : inputs) {
            const std::optional<Layout> composed = graph::compose(view, input.layout);
            if (!composed) return "reshaped in a way that strides cannot follow";
            input.layout = *composed;
        }
        std::vector<std::vector<Read>> reads;
        for (const int task : uses.tasks) {
            std::vector<Read>& grown = reads.emplace_back(tasks_[task].reads);
            std::erase_if(grown, [&](const Read& read) { return read.node == node; });
            for (const Read& input : inputs) add_read(grown, input);
            const int operations = static_cast<int>(tasks_[task].inlined.size()) + 2;
            const int stores = graph::part_count(draft_[tasks_[task].anchor].dtype);
            if (!fits_kernel(draft_, view.rank(), operations, stores, grown, target_)) {
                return "the kernel would be too large";
            }
        }
        for (std::size_t i = 0; i < reads.size(); ++i) {
            const int task = uses.tasks[i];
            tasks_[task].reads = std::move(reads[i]);
            tasks_[task].inlined.push_back(node);
            for (const Read& input : inputs) note_use(input, task);
        }
        inputs_[node] = std::move(inputs);
        return {};
    }

    Draft& draft_;
    const codegen::Target& target_;
    std::vector<Uses> uses_;
    std::vector<std::vector<Read>> inputs_;
    std::vector<Task> tasks_;
};

}  // namespace

std::vector<Task> form_tasks(Draft& draft, const codegen::Target& target) {
    while (true) {
        Inliner inliner(draft, target);
        if (!inliner.separate_overlaps()) return inliner.finish();
    }
}

}  // namespace frit::plan
