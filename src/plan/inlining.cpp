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

// Splitting a formula whose parts are shared stores many of them, so large work may have a longer
// kernel.
constexpr int most_operations_of_formula = 512;
constexpr std::int64_t least_for_long_formulas = 1 << 17;
constexpr std::size_t least_nodes_of_formula = 64;
constexpr int stores_that_pay_for_a_long_kernel = 4;

constexpr std::string_view too_large = "the kernel would be too large";

// Nodes are visited from last to first, so every use of a node is known when its turn comes.
class Inliner {
public:
    Inliner(Nodes& nodes, const codegen::Target& target, bool takes_long_formulas)
        : nodes_(nodes),
          target_(target),
          takes_long_formulas_(takes_long_formulas),
          uses_(nodes.size()),
          inputs_(nodes.size()) {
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

    bool do_all_arguments_fit() const {
        return std::ranges::all_of(tasks_, [&](const Task& task) {
            return task.inlined.empty() || fit(task, task.reads);
        });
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

    bool fit(const Task& task, const std::vector<Read>& reads) const {
        const Node& output = nodes_[task.output];
        return arguments_fit(nodes_, output.domain().size(), graph::part_count(output.dtype), reads,
                             target_);
    }

    // Halfway through a long formula its shared parts are all reads, though none is in the end.
    bool has_room(const Task& task, const std::vector<Read>& reads) const {
        const int operations = static_cast<int>(task.inlined.size()) + 2;
        if (takes_long_formulas_ &&
            nodes_[task.output].domain().product() >= least_for_long_formulas)
            return operations <= most_operations_of_formula;
        return operations <= most_operations && fit(task, reads);
    }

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
            if (!has_room(tasks_[task], grown)) return too_large;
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
    bool takes_long_formulas_;
    std::vector<Uses> uses_;
    std::vector<std::vector<Read>> inputs_;
    std::vector<Task> tasks_;
};

Inliner inline_all(Nodes& nodes, const codegen::Target& target, bool takes_long_formulas) {
    while (true) {
        Inliner inliner(nodes, target, takes_long_formulas);
        if (!inliner.separate_overlaps()) return inliner;
    }
}

bool is_split(const Nodes& nodes) {
    return std::ranges::any_of(nodes, [](const Node& node) {
        return node.why == too_large && node.size() >= least_for_long_formulas;
    });
}

auto count_materialised(const Nodes& nodes) {
    return std::ranges::count(nodes, true, &Node::is_materialised);
}

}  // namespace

std::vector<Task> form_tasks(Nodes& nodes, const codegen::Target& target) {
    if (nodes.size() < least_nodes_of_formula) return inline_all(nodes, target, false).finish();
    Nodes longer = nodes;
    Inliner usual = inline_all(nodes, target, false);
    if (!is_split(nodes)) return usual.finish();
    Inliner generous = inline_all(longer, target, true);
    const auto saved = count_materialised(nodes) - count_materialised(longer);
    if (saved < stores_that_pay_for_a_long_kernel || is_split(longer) ||
        !generous.do_all_arguments_fit()) {
        return usual.finish();
    }
    std::vector<Task> tasks = generous.finish();
    nodes = std::move(longer);
    return tasks;
}

}  // namespace frit::plan
