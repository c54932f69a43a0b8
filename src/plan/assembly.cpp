#include "plan/assembly.hpp"

#include <algorithm>
#include <map>

#include "codegen/schedule.hpp"
#include "support/arithmetic.hpp"

namespace frit::plan {
namespace {

using codegen::Action;
using codegen::Role;

std::int64_t distinct_elements(const Layout& layout) {
    std::int64_t count = 1;
    for (int axis = 0; axis < layout.rank(); ++axis) {
        if (layout.strides[axis] != 0) count *= layout.shape[axis];
    }
    return count;
}

class Assembler {
public:
    Assembler(const Sketch& sketch, const Draft& draft, const Group& group, const Buffers& buffers)
        : sketch_(sketch),
          draft_(draft),
          group_(group),
          buffers_(buffers),
          work_{.domain = group.domain, .reduced = group.reduced, .parts = group.parts} {
        std::vector<int> nodes = group.inlined;
        nodes.insert(nodes.end(), group.anchors.begin(), group.anchors.end());
        std::sort(nodes.begin(), nodes.end());
        for (const int node : nodes) computed_[node] = compute(draft[node]);
        for (const int anchor : group.anchors) {
            if (buffers.slot_of[anchor] != in_registers) store(anchor);
        }
    }

    Plan::Launch finish(const codegen::Target& target, bool general) {
        work_.general = general;
        codegen::Launch scheduled = codegen::schedule(work_, target);
        for (const codegen::Parameter& parameter : codegen::parameters(scheduled.kernel)) {
            launch_.arguments.push_back(bind(parameter, scheduled));
        }
        for (const auto& [node, elements] : elements_read_) {
            launch_.bytes_read +=
                std::min(elements, draft_[node].size()) * graph::size_of(draft_[node].dtype);
        }
        launch_.domain = group_.domain;
        launch_.global_size = scheduled.global_size;
        launch_.kernel = std::make_shared<SharedKernel>();
        launch_.kernel->form = std::move(scheduled.kernel);
        return std::move(launch_);
    }

private:
    int add(const codegen::Instruction& instruction) {
        // The same operation on the same values, as in `x**2 + x**3`, is done once.
        for (int i = 0; i < std::ssize(work_.instructions) && instruction.action != Action::scalar;
             ++i) {
            if (work_.instructions[i] == instruction) return i;
        }
        work_.instructions.push_back(instruction);
        return static_cast<int>(work_.instructions.size()) - 1;
    }

    int compute(const Node& node) {
        if (node.kind == Kind::update) return value_of(node.inputs[1]);
        codegen::Instruction instruction{node.kind == Kind::map ? Action::apply : Action::reduce,
                                         node.dtype, node.op};
        for (std::size_t i = 0; i < node.inputs.size(); ++i) {
            instruction.operands[i] = value_of(node.inputs[i]);
        }
        const bool changes_nothing =
            node.op == "copy" && draft_[node.inputs[0].node].dtype == node.dtype;
        return changes_nothing ? instruction.operands[0] : add(instruction);
    }

    int value_of(const Read& read) {
        if (const auto found = computed_.find(read.node); found != computed_.end()) {
            return found->second;
        }
        const Node& source = draft_[read.node];
        if (source.kind == Kind::constant) {
            const int instruction = add({Action::scalar, source.dtype});
            constants_[instruction] = source.origin;
            return computed_[read.node] = instruction;
        }
        const Action action = source.kind == Kind::iota ? Action::index : Action::load;
        const Read wide{read.node, group_.widen(read.layout), read.symbol};
        return add({.action = action, .dtype = source.dtype, .access = access_for(wide, false)});
    }

    void store(int anchor) {
        const Node& node = draft_[anchor];
        const Read destination = group_.destination(draft_, anchor);
        const int access = access_for(destination, true);
        if (node.parts > 1) {
            work_.accesses[access].part_stride = Layout::dense(node.shape).strides[node.part_axis];
        }
        add({Action::store, node.dtype, {}, {computed_[anchor], -1, -1}, access});
        launch_.bytes_written +=
            distinct_elements(destination.layout) * node.parts * graph::size_of(node.dtype);
        std::string_view why = node.why;
        if (why.empty()) why = node.kind == Kind::update ? "written to" : "a later kernel reads it";
        launch_.outputs.push_back(
            {node.dtype, node.kind == Kind::update ? node.domain() : node.shape, why});
    }

    int access_for(const Read& read, bool written) {
        for (int i = 0; i < std::ssize(accessed_); ++i) {
            if (accessed_[i].same_elements(read)) return i;
        }
        const Node& node = draft_[read.node];
        const int residue = read.symbol == no_symbol ? 0 : sketch_.residues[read.symbol];
        const bool in_memory = node.kind != Kind::iota;
        if (in_memory && !written) elements_read_[read.node] += distinct_elements(read.layout);
        accessed_.push_back(read);
        work_.accesses.push_back({
            .buffer = in_memory ? buffer_for(read.node, written) : codegen::no_buffer,
            .strides = read.layout.strides,
            .offset_aligned = modulo(read.layout.offset + residue, codegen::alignment) == 0,
            .reach = node.size(),
        });
        return static_cast<int>(accessed_.size()) - 1;
    }

    int buffer_for(int node, bool written) {
        const auto found = std::find(buffer_nodes_.begin(), buffer_nodes_.end(), node);
        if (found != buffer_nodes_.end()) return static_cast<int>(found - buffer_nodes_.begin());
        buffer_nodes_.push_back(node);
        work_.buffers.push_back({draft_[node].dtype, written});
        return static_cast<int>(buffer_nodes_.size()) - 1;
    }

    Plan::Argument bind(const codegen::Parameter& parameter,
                        const codegen::Launch& scheduled) const {
        using enum Plan::Argument::Kind;
        const int subject = parameter.subject;
        const std::uint8_t index_size = scheduled.kernel.wide_index ? 8 : 4;
        switch (parameter.role) {
            case Role::buffer:
                return {.kind = slot, .index = buffers_.slot_of[buffer_nodes_[subject]]};
            case Role::scalar: {
                const int size = graph::register_size(work_.instructions[subject].dtype);
                return {constant, static_cast<std::uint8_t>(size), constants_.at(subject)};
            }
            case Role::offset:
                return {number, index_size, accessed_[subject].symbol,
                        accessed_[subject].layout.offset};
            default: return {number, index_size, no_symbol, scheduled.number(parameter)};
        }
    }

    const Sketch& sketch_;
    const Draft& draft_;
    const Group& group_;
    const Buffers& buffers_;
    codegen::Work work_;
    Plan::Launch launch_;
    std::map<int, int> computed_;   ///< instructions by node
    std::map<int, int> constants_;  ///< nodes of the sketch by instruction
    std::map<int, std::int64_t> elements_read_;
    std::vector<Read> accessed_;     ///< by access
    std::vector<int> buffer_nodes_;  ///< by buffer
};

}  // namespace

Plan::Launch assemble(const Sketch& sketch, const Draft& draft, const Group& group,
                      const Buffers& buffers, const codegen::Target& target, bool general) {
    return Assembler(sketch, draft, group, buffers).finish(target, general);
}

}  // namespace frit::plan
