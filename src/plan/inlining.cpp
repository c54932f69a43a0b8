#include "plan/inlining.hpp"

#include <algorithm>
#include <optional>

#include "codegen/work.hpp"

namespace frit::plan {
namespace {

constexpr int most_cost_to_broadcast = 8;
constexpr std::size_t most_recomputations = 3;
// Without this limit, each link of a long chain would be computed from the chain's start, by a
// kernel of its own.
constexpr int most_cost_to_expand = 64;

// Nodes are visited from last to first, so every use of a node is known when its turn comes.
class Inliner {
public:
    Inliner(Nodes& nodes, const codegen::Target& target)
        : nodes_(nodes), target_(target), uses_(nodes.size()), inputs_(nodes.size()) {
        for (int i = static_cast<int>(nodes.size()) - 1; i >= 0; --i) {
            if (!nodes[i].pending() || nodes[i].kind == Kind::sibling) continue;
            if (!nodes[i].is_materialised) {
                const std::string_view obstacle = try_to_inline(i);
                if (!obstacle.empty()) nodes[i].materialise(obstacle);
            }
            if (nodes[i].is_materialised) start_task(i);
        }
    }

    // Materialises each update's source that overlaps its target. Returns whether there was any.
    bool separate_overlaps() {
        bool found = false;
        for (const Task& task : tasks_) {
            const Node& node = nodes_[task.output];
            if (node.kind != Kind::update) continue;
            if (std::any_of(task.reads.begin(), task.reads.end(),
                            [&](const Read& read) { return clashes(node, read); })) {
                nodes_[node.inputs[1].node].materialise("overlaps what it is written to");
                found = true;
            }
        }
        return found;
    }

    std::vector<Task> finish() {
        for (std::size_t i = 0; i < nodes_.size(); ++i) {
            if (!nodes_[i].is_inlined()) continue;
            nodes_[i].inputs = std::move(inputs_[i]);
            nodes_[i].is_read_whole = uses_[i].view == Layout::dense(nodes_[i].shape);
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

    void start_task(int output) {
        const Node& node = nodes_[output];
        tasks_.push_back({.output = output});
        const auto inputs = std::span(node.inputs).subspan(node.overwrites_input() ? 1 : 0);
        for (const Read& input : inputs) {
            add_read(tasks_.back().reads, input);
            note_use(input, static_cast<int>(tasks_.size()) - 1);
        }
    }

    void note_use(const Read& read, int task) {
        if (!nodes_[read.node].is_inlined()) return;
        Uses& uses = uses_[read.node];
        if (!uses.view) uses.view = read.layout;
        uses.several_views = uses.several_views || *uses.view != read.layout;
        if (std::find(uses.tasks.begin(), uses.tasks.end(), task) == uses.tasks.end()) {
            uses.tasks.push_back(task);
        }
    }

    // Returns the reason why the node cannot be inlined, or an empty text once it has been.
    std::string_view try_to_inline(int node) {
        const Uses& uses = uses_[node];
        if (uses.several_views || !uses.view) return "read through several index maps";
        const Layout& view = *uses.view;
        if (view.is_broadcast() && view.size() > codegen::small_size &&
            expression_of(nodes_, node).cost > most_cost_to_broadcast) {
            return "costly and broadcast";
        }
        if (uses.tasks.size() > most_recomputations) {
            const Expression expression = expression_of(nodes_, node);
            if (!expression.expands || expression.cost > most_cost_to_expand)
                return "needed by many kernels";
        }
        std::vector<Read> inputs = nodes_[node].inputs;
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
            const int stores = graph::part_count(nodes_[tasks_[task].output].dtype);
            if (!fits_kernel(nodes_, view.rank(), operations, stores, grown, target_)) {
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

    Nodes& nodes_;
    const codegen::Target& target_;
    std::vector<Uses> uses_;
    std::vector<std::vector<Read>> inputs_;
    std::vector<Task> tasks_;
};

}  // namespace

std::vector<Task> form_tasks(Nodes& nodes, const codegen::Target& target) {
    while (true) {
        Inliner inliner(nodes, target);
        if (!inliner.separate_overlaps()) return inliner.finish();
    }
}

}  // namespace frit::plan
