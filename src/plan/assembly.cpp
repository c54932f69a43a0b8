#include "plan/assembly.hpp"

#include <algorithm>
#include <map>

#include "codegen/product/product.hpp"
#include "support/arithmetic.hpp"

namespace frit::plan {
namespace {

using codegen::Action;
using codegen::Role;

/// The instruction of a real number, or those of a complex number's two parts.
using Parts = std::array<int, 2>;

std::int64_t distinct_elements(const Layout& layout) {
    std::int64_t count = 1;
    for (int axis = 0; axis < layout.rank(); ++axis) {
        if (layout.strides[axis] != 0) count *= layout.shape[axis];
    }
    return count;
}

class Assembler {
public:
    Assembler(const Structure& structure, const Nodes& nodes, const Group& group,
              const Buffers& buffers)
        : structure_(structure),
          nodes_(nodes),
          group_(group),
          buffers_(buffers),
          work_{.domain = group.domain, .reduced = group.reduced, .parts = group.parts} {
        std::vector<int> computed = group.inlined;
        computed.insert(computed.end(), group.outputs.begin(), group.outputs.end());
        std::sort(computed.begin(), computed.end());
        for (const int node : computed) computed_[node] = compute(nodes[node]);
        for (const int output : group.outputs) {
            if (buffers.slot_of[output] != in_registers) store(output);
        }
    }

    Plan::Launch finish(const codegen::Target& target, bool general) {
        const Node& first = nodes_[group_.outputs[0]];
        if (first.is_product()) work_.product = first.product();
        work_.general = general && !first.is_product();
        codegen::ScheduledKernel scheduled = work_.product
                                                 ? codegen::schedule_product(work_, target)
                                                 : codegen::schedule(work_, target);
        for (const codegen::Parameter& parameter : codegen::parameters(scheduled.kernel)) {
            launch_.arguments.push_back(bind(parameter, scheduled));
        }
        for (const auto& [node, elements] : elements_read_) {
            launch_.bytes_read +=
                std::min(elements, nodes_[node].size()) * graph::size_of(nodes_[node].dtype);
        }
        launch_.domain = group_.domain;
        launch_.global_size = {scheduled.global_size};
        launch_.local_size = {static_cast<std::size_t>(scheduled.kernel.group_size)};
        launch_.kernel = std::make_shared<SharedKernel>(std::move(scheduled.kernel));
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

    Parts compute(const Node& node) {
        if (node.kind == Kind::update) return value_of(node.inputs[1]);
        if (node.op == "gather") return gather(node);
        const Parts first = value_of(node.inputs[0]);
        if (node.op == "complex") return {first[0], value_of(node.inputs[1])[0]};
        if (node.op == "real" || node.op == "imag") return {first[node.op == "real" ? 0 : 1]};
        if (node.op == "copy" && nodes_[node.inputs[0].node].dtype == node.dtype) return first;
        codegen::Instruction instruction{node.kind == Kind::map ? Action::apply : Action::reduce,
                                         node.dtype,
                                         node.op,
                                         {first[0], -1, -1}};
        for (std::size_t i = 1; i < node.inputs.size(); ++i) {
            instruction.operands[i] = value_of(node.inputs[i])[0];
        }
        return {add(instruction)};
    }

    Parts gather(const Node& node) {
        std::array operands{value_of(node.inputs[1])[0], value_of(node.inputs[2])[0], -1};
        for (int i = 0; i < 2 && graph::is_complex(node.dtype); ++i) {
            operands[i] = add({Action::apply, DType::int64, "add", {operands[i], operands[i], -1}});
        }
        elements_read_[node.inputs[0].node] += node.inputs[0].layout.size();
        return read_parts(node.inputs[0], {Action::gather, node.dtype, node.op, operands});
    }

    Parts value_of(const Read& read) {
        if (const auto found = computed_.find(read.node); found != computed_.end()) {
            return found->second;
        }
        const Node& source = nodes_[read.node];
        if (source.kind == Kind::constant) {
            const int instruction = add({Action::scalar, source.dtype});
            constants_[instruction] = source.origin;
            return computed_[read.node] = {instruction};
        }
        return read_parts(read,
                          {source.kind == Kind::iota ? Action::index : Action::load, source.dtype});
    }

    Parts read_parts(const Read& read, codegen::Instruction instruction) {
        const Read wide{read.node, group_.widen(read.layout), read.symbol, false, read.anywhere};
        const int count = graph::part_count(instruction.dtype);
        instruction.dtype = graph::part_of(instruction.dtype);
        // A view of other bytes as bools can have any value for true.
        const bool is_bool = instruction.dtype == DType::bool_;
        if (is_bool) instruction.dtype = DType::uint8;
        Parts parts{};
        for (int part = 0; part < count; ++part) {
            instruction.access = access_for(wide, part, false);
            parts[part] = add(instruction);
        }
        if (is_bool) parts[0] = add({Action::apply, DType::bool_, "copy", {parts[0], -1, -1}});
        return parts;
    }

    void store(int output) {
        const Node& node = nodes_[output];
        const Read destination = group_.destination(nodes_, output);
        for (int part = 0; part < graph::part_count(node.dtype); ++part) {
            const int access = access_for(destination, part, true);
            if (node.parts > 1) {
                work_.accesses[access].part_stride =
                    Layout::dense(node.shape).strides[node.part_axis];
            }
            add({Action::store,
                 graph::part_of(node.dtype),
                 {},
                 {computed_[output][part], -1, -1},
                 access});
        }
        launch_.bytes_written +=
            distinct_elements(destination.layout) * node.parts * graph::size_of(node.dtype);
        launch_.outputs.push_back({node.dtype,
                                   node.kind == Kind::update ? node.domain() : node.shape,
                                   node.reason_stored()});
    }

    // A kernel sees a complex buffer as twice as many real numbers.
    int access_for(Read read, int part, bool written) {
        const Node& node = nodes_[read.node];
        const int scale = graph::part_count(node.dtype);
        for (std::int64_t& stride : read.layout.strides) stride *= scale;
        read.layout.offset = read.layout.offset * scale + part;
        for (int i = 0; i < std::ssize(accessed_); ++i) {
            if (accessed_[i].same_elements(read)) return i;
        }
        const int residue = read.symbol == no_symbol ? 0 : scale * structure_.residues[read.symbol];
        const bool in_memory = node.kind != Kind::iota;
        if (in_memory && !written && part == 0)
            elements_read_[read.node] += distinct_elements(read.layout);
        accessed_.push_back(read);
        work_.accesses.push_back({
            .buffer = in_memory ? buffer_for(read.node, written) : codegen::no_buffer,
            .strides = read.layout.strides,
            .offset_aligned = modulo(read.layout.offset + residue, codegen::alignment) == 0,
            .reach = node.size() * scale,
        });
        return static_cast<int>(accessed_.size()) - 1;
    }

    int buffer_for(int node, bool written) {
        const auto found = std::find(buffer_nodes_.begin(), buffer_nodes_.end(), node);
        if (found != buffer_nodes_.end()) return static_cast<int>(found - buffer_nodes_.begin());
        buffer_nodes_.push_back(node);
        work_.buffers.push_back({graph::part_of(nodes_[node].dtype), written});
        return static_cast<int>(buffer_nodes_.size()) - 1;
    }

    Plan::Argument bind(const codegen::Parameter& parameter,
                        const codegen::ScheduledKernel& scheduled) const {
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
            case Role::offset: {
                const Read& read = accessed_[subject];
                const auto scale =
                    static_cast<std::uint8_t>(graph::part_count(nodes_[read.node].dtype));
                return {number, index_size, read.symbol, read.layout.offset, scale};
            }
            default: return {number, index_size, no_symbol, scheduled.number(parameter)};
        }
    }

    const Structure& structure_;
    const Nodes& nodes_;
    const Group& group_;
    const Buffers& buffers_;
    codegen::Work work_;
    Plan::Launch launch_;
    std::map<int, Parts> computed_;  ///< instructions by node
    std::map<int, int> constants_;   ///< nodes of the structure by instruction
    std::map<int, std::int64_t> elements_read_;
    std::vector<Read> accessed_;     ///< by access
    std::vector<int> buffer_nodes_;  ///< by buffer
};

}  // namespace

Plan::Launch assemble(const Structure& structure, const Nodes& nodes, const Group& group,
                      const Buffers& buffers, const codegen::Target& target, bool general) {
    return Assembler(structure, nodes, group, buffers).finish(target, general);
}

}  // namespace frit::plan
