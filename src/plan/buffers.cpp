#include "plan/buffers.hpp"

#include <algorithm>
#include <map>

namespace frit::plan {
namespace {

constexpr int never = -1;

class Assigner {
public:
    Assigner(const Nodes& nodes, const std::vector<Group>& groups)
        : nodes_(nodes), last_read_(nodes.size(), never), passes_on_(nodes.size()) {
        buffers_.slot_of.assign(nodes.size(), in_registers);
        for (int i = 0; i < std::ssize(nodes); ++i) {
            if (nodes[i].kind == Kind::stored) {
                buffers_.slot_of[i] = new_slot(nodes[i].bytes(), nodes[i].origin);
            }
            if (nodes[i].overwrites_input()) passes_on_[nodes[i].inputs[0].node] = true;
        }
        for (int i = 0; i < std::ssize(groups); ++i) {
            for (const Read& read : groups[i].reads) last_read_[read.node] = i;
        }
        for (int i = 0; i < std::ssize(groups); ++i) assign(groups[i], i);
    }

    Buffers result() { return std::move(buffers_); }

private:
    void assign(const Group& group, int launch) {
        for (const int output : group.outputs) {
            const Node& node = nodes_[output];
            const bool in_memory = node.keep || node.overwrites_input() ||
                                   node.is_stored_by_stencil || passes_on_[output] ||
                                   last_read_[output] != never;
            if (!in_memory) continue;
            buffers_.slot_of[output] = slot_for(output, group, launch);
            note_writer(buffers_.slot_of[output], launch);
        }
        assign_scratch(group, launch);
        for (const Read& read : group.reads) {
            if (!dies(read.node, launch)) continue;
            const int slot = buffers_.slot_of[read.node];
            free_.emplace(buffers_.slots[slot].bytes, slot);
            passes_on_[read.node] = true;
        }
    }

    void note_writer(int slot, int launch) {
        if (buffers_.slots[slot].first_writer < 0) buffers_.slots[slot].first_writer = launch;
    }

    void assign_scratch(const Group& group, int launch) {
        std::vector<int>& slots = buffers_.scratch.emplace_back();
        if (!group.launches) return;
        for (const std::int64_t bytes : group.launches->scratch_bytes())
            slots.push_back(free_slot(bytes, 2 * bytes));
        for (const int slot : slots) {
            note_writer(slot, launch);
            free_.emplace(buffers_.slots[slot].bytes, slot);
        }
    }

    bool dies(int node, int launch) const {
        return buffers_.slot_of[node] != in_registers && last_read_[node] == launch &&
               !nodes_[node].survives && !nodes_[node].keep && !passes_on_[node];
    }

    int slot_for(int output, const Group& group, int launch) {
        const Node& node = nodes_[output];
        // What outlives the plan must not sit in a buffer much larger than it is.
        const bool may_last = node.survives || node.keep || passes_on_[output];
        const std::int64_t most_bytes = node.bytes() + node.bytes() / (may_last ? 16 : 1);
        if (node.overwrites_input()) return buffers_.slot_of[node.inputs[0].node];
        if (node.kind == Kind::map && node.shape == group.domain) {
            for (const Read& read : group.reads) {
                if (!dies(read.node, launch) || !is_replaced_by(node, read, group)) continue;
                if (buffers_.slots[buffers_.slot_of[read.node]].bytes > most_bytes) continue;
                passes_on_[read.node] = true;
                return buffers_.slot_of[read.node];
            }
        }
        return free_slot(node.bytes(), most_bytes);
    }

    int free_slot(std::int64_t bytes, std::int64_t most_bytes) {
        auto found = free_.lower_bound(bytes);
        if (found != free_.end() && found->first <= most_bytes) {
            return free_.extract(found).mapped();
        }
        // A slot that the pool has yet to fill can simply be made larger.
        while (found != free_.begin()) {
            Plan::Slot& smaller = buffers_.slots[(--found)->second];
            if (smaller.leaf >= 0) continue;
            smaller.bytes = bytes;
            return free_.extract(found).mapped();
        }
        return new_slot(std::max<std::int64_t>(bytes, 1), -1);
    }

    // Whether `node` can take the buffer of `read`, because each point reads only the bytes it
    // writes.
    bool is_replaced_by(const Node& node, const Read& read, const Group& group) const {
        const Node& source = nodes_[read.node];
        return !read.anywhere && source.size() == node.size() && source.dtype == node.dtype &&
               read.layout == Layout::dense(node.shape) &&
               std::count_if(group.reads.begin(), group.reads.end(),
                             [&](const Read& other) { return other.node == read.node; }) == 1;
    }

    int new_slot(std::int64_t bytes, int leaf) {
        buffers_.slots.push_back({.leaf = leaf, .bytes = bytes});
        return static_cast<int>(buffers_.slots.size()) - 1;
    }

    const Nodes& nodes_;
    Buffers buffers_;
    std::vector<int> last_read_;
    std::vector<bool> passes_on_;            ///< its slot has, or will have, another owner
    std::multimap<std::int64_t, int> free_;  ///< slots by their bytes
};

}  // namespace

Buffers assign_buffers(const Nodes& nodes, const std::vector<Group>& groups) {
    return Assigner(nodes, groups).result();
}

}  // namespace frit::plan
