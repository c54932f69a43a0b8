#include "plan/storage.hpp"

#include <algorithm>
#include <unordered_set>

#include "codegen/work.hpp"

namespace frit::plan {
namespace {

using graph::History;

// A recipe is cheap below this cost, and short below this many operations.
constexpr int cheap_cost = 16;
constexpr int short_recipe = 32;
constexpr int short_expanding_recipe = 128;

class StorageDecider {
public:
    explicit StorageDecider(Nodes& nodes)
        : nodes_(nodes), users_(nodes.size()), claimed_(nodes.size()) {
        for (int i = 0; i < std::ssize(nodes); ++i) {
            for (const Read& input : nodes[i].inputs) users_[input.node].push_back(i);
        }
    }

    void choose_roots(Goal goal) {
        for (int i = 0; i < std::ssize(nodes_); ++i) {
            Node& node = nodes_[i];
            if (node.pending() && node.kind != Kind::map && node.kind != Kind::sibling) {
                node.needed = goal != Goal::reclaim || holds_memory(expression_of(nodes_, i));
            }
            if (node.kind != Kind::map || !node.named) continue;
            Expression expression = expression_of(nodes_, i);
            // A partial flush can come in the middle of an expression, where temporaries look like
            // names.
            expression.random = expression.random && goal == Goal::flush;
            std::string_view why = reason_to_store(i, expression);
            if (why.empty() && !is_cheap(i, expression, goal)) why = "live and not cheap";
            if (!why.empty()) keep(node, why);
        }
    }

    // This runs backwards, since a write can make more nodes needed, but only earlier ones.
    void find_needed() {
        for (int i = static_cast<int>(nodes_.size()) - 1; i >= 0; --i) {
            if (!nodes_[i].needed) continue;
            for (const Read& input : nodes_[i].inputs) nodes_[input.node].needed = true;
            if (nodes_[i].overwrites_input()) decide_write(i);
            if (nodes_[i].kind != Kind::primitive) continue;
            // All of its results come from the same launches.
            for (int end = end_of_results(nodes_, i); --end > i;) nodes_[end].needed = true;
        }
    }

    void keep_live_values() {
        std::vector<bool> repeats(nodes_.size());  // it or its recipe is computed a second time
        for (int i = 0; i < std::ssize(nodes_); ++i) {
            Node& node = nodes_[i];
            if (!node.needed || !node.is_inlined()) continue;
            repeats[i] = node.history != History::fresh ||
                         std::any_of(node.inputs.begin(), node.inputs.end(),
                                     [&](const Read& input) { return repeats[input.node]; });
            if (!is_live(i)) continue;
            const Expression expression = expression_of(nodes_, i);
            std::string_view why = reason_to_store(i, expression);
            // A cheap expansion is quicker to compute than to load, as long as its recipe does not
            // grow. It must be read whole, though: reading another part of a recipe needs a new
            // plan, and reading another part of memory does not.
            const bool exempt = node.history == History::computed && expression.expands &&
                                expression.cost < cheap_cost && is_read_whole(i);
            if (why.empty() && repeats[i] && !exempt) why = "live and computed a second time";
            if (!why.empty()) keep(node, why);
            repeats[i] = false;
        }
    }

    void find_survivors() {
        for (int i = static_cast<int>(nodes_.size()) - 1; i >= 0; --i) {
            Node& node = nodes_[i];
            node.survives = node.survives || node.named || node.used_outside;
            if (node.survives && node.needed && node.is_materialised) {
                keep(node, node.overwrites_input() ? "written to" : "live and costly");
            }
            if (!node.survives || node.keep) continue;
            for (const Read& input : node.inputs) nodes_[input.node].survives = true;
        }
    }

private:
    static void keep(Node& node, std::string_view why) {
        node.needed = node.keep = true;
        node.materialise(why);
    }

    bool is_live(int node) const {
        return (nodes_[node].named && !nodes_[node].is_temporary) || nodes_[node].used_outside ||
               std::any_of(users_[node].begin(), users_[node].end(),
                           [&](int user) { return !nodes_[user].needed; });
    }

    std::string_view reason_to_store(int node, const Expression& expression) {
        if (nodes_[node].size() <= codegen::small_size) return "live and small";
        if (expression.random) return "live and random";
        if (claim_retained(node, expression))
            return "live, and its recipe holds as much memory as it takes";
        return {};
    }

    bool holds_memory(const Expression& expression) const {
        return std::any_of(expression.sources.begin(), expression.sources.end(), [&](int source) {
            return nodes_[source].kind == Kind::stored && !nodes_[source].named;
        });
    }

    bool is_read_whole(int node) const {
        for (const int user : users_[node]) {
            for (const Read& input : nodes_[user].inputs) {
                if (input.node == node && input.layout.size() < nodes_[node].size()) return false;
            }
        }
        return true;
    }

    // Storing a value can free the memory that its recipe retains. Several values may retain the
    // same memory, so only the first to claim it may count on that.
    bool claim_retained(int node, const Expression& expression) {
        std::vector<int> retained;
        std::int64_t bytes = 0;
        for (const int source : expression.sources) {
            if (nodes_[source].named || nodes_[source].used_outside || claimed_[source]) continue;
            retained.push_back(source);
            bytes += nodes_[source].bytes();
        }
        if (bytes < nodes_[node].bytes()) return false;
        for (const int source : retained) claimed_[source] = true;
        return true;
    }

    bool is_cheap(int node, const Expression& expression, Goal goal) const {
        if (goal == Goal::reclaim) return true;
        if (expression.operations > (expression.expands ? short_expanding_recipe : short_recipe))
            return false;
        if (goal != Goal::flush) return true;
        // A value that nothing uses is a result. One that has users may be only a named
        // intermediate.
        if (!users_[node].empty()) return expression.expands || expression.cost < cheap_cost;
        return expression.cost < cheap_cost &&
               std::none_of(
                   expression.sources.begin(), expression.sources.end(),
                   [&](int source) { return nodes_[source].reduces(); });
    }

    // A write happens in place after the old value's readers are stored, or else on a copy. This
    // chooses whichever moves fewer bytes.
    void decide_write(int update) {
        const int base = nodes_[update].inputs[0].node;
        nodes_[update].copies_base = true;
        if (outlives(base, update)) return;
        const std::vector<int> readers = readers_to_store(base, update);
        std::int64_t bytes = 0;
        for (const int reader : readers) {
            const Node& node = nodes_[reader];
            if (node.needed && node.is_materialised) continue;
            const Dims& written = node.kind == Kind::update ? node.domain() : node.shape;
            bytes += written.product() * graph::size_of(node.dtype);
        }
        if (bytes > nodes_[base].bytes()) return;
        nodes_[update].copies_base = false;
        for (const int reader : readers) {
            nodes_[reader].needed = true;
            nodes_[reader].materialise("reads what a write replaces");
        }
    }

    bool outlives(int node, int update) const {
        return nodes_[node].named || nodes_[node].used_outside || users_[node].back() > update;
    }

    // The values that must be computed first, so that only `update` still reads `base`.
    std::vector<int> readers_to_store(int base, int update) const {
        std::vector<int> readers;
        std::unordered_set<int> seen{update};
        for (std::vector<int> open{base}; !open.empty();) {
            const int tainted = open.back();
            open.pop_back();
            for (const int user : users_[tainted]) {
                if (!seen.insert(user).second) continue;
                const bool stops = !nodes_[user].is_inlined() || outlives(user, update);
                (stops ? readers : open).push_back(user);
            }
        }
        return readers;
    }

    Nodes& nodes_;
    std::vector<std::vector<int>> users_;  ///< in order
    std::vector<bool> claimed_;
};

}  // namespace

void decide_storage(Nodes& nodes, Goal goal) {
    StorageDecider decider(nodes);
    if (goal != Goal::results) decider.choose_roots(goal);
    decider.find_needed();
    decider.keep_live_values();
    decider.find_survivors();
}

}  // namespace frit::plan
