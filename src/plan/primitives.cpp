#include "plan/primitives.hpp"

#include <algorithm>

namespace frit::plan {
namespace {

using ArgumentRole = kernels::Argument::Role;

Plan::Argument bind_argument(const kernels::Argument& argument, const Nodes& nodes,
                             const Group& group, int group_number, const Buffers& buffers) {
    using enum Plan::Argument::Kind;
    const auto which = static_cast<int>(argument.number);
    const std::vector<Read>& inputs = nodes[group.outputs[0]].inputs;
    switch (argument.role) {
        case ArgumentRole::number: return {number, 8, no_symbol, argument.number};
        case ArgumentRole::null_buffer: return {null_buffer};
        case ArgumentRole::offset:
            return {number, 8, inputs[which].symbol, inputs[which].layout.offset};
        case ArgumentRole::scratch:
            return {.kind = slot, .index = buffers.scratch[group_number][which]};
        case ArgumentRole::result: {
            const auto result = [&](int output) { return nodes[output].result; };
            return {.kind = slot,
                    .index = buffers.slot_of[*std::ranges::find(group.outputs, which, result)]};
        }
        default: break;
    }
    const Node& source = nodes[inputs[which].node];
    if (source.kind != Kind::constant)
        return {.kind = slot, .index = buffers.slot_of[inputs[which].node]};
    return {constant, static_cast<std::uint8_t>(graph::register_size(source.dtype)), source.origin};
}

}  // namespace

void list_launches(const Nodes& nodes, std::vector<Group>& groups, const codegen::Target& target) {
    std::vector<bool> is_read(nodes.size());
    for (const Node& node : nodes) {
        if (node.kind == Kind::sibling) continue;
        for (const Read& input : node.inputs) is_read[input.node] = true;
    }
    for (Group& group : groups) {
        const Node& node = nodes[group.outputs[0]];
        if (!node.primitive.is_standalone()) continue;
        const auto& [type, attributes] = node.primitive;
        std::vector<graph::Spec> inputs;
        inputs.reserve(node.inputs.size());
        for (const Read& input : node.inputs)
            inputs.push_back({nodes[input.node].dtype, input.layout.shape});
        std::vector<graph::Spec> results = type->results(attributes, inputs);
        std::vector<bool> wanted(results.size());
        for (const int output : group.outputs) {
            const Node& result = nodes[output];
            wanted[result.result] = result.keep || is_read[output] || result.overwrites_input();
        }
        auto launches = std::make_shared<kernels::Launches>(target, std::move(inputs),
                                                            std::move(results), std::move(wanted));
        type->launch(attributes, *launches);
        group.launches = std::move(launches);
    }
}

void assemble_primitive(const Nodes& nodes, const Group& group, int group_number,
                        const Buffers& buffers, Plan& plan) {
    for (const kernels::Launches::Launch& listed : group.launches->all()) {
        Plan::Launch& launch = plan.launches.emplace_back();
        launch.primitive = nodes[group.outputs[0]].primitive.type->name;
        launch.external = listed.external;
        if (!listed.external) launch.kernel = std::make_shared<SharedKernel>(listed.kernel);
        for (const kernels::Argument& argument : listed.arguments)
            launch.arguments.push_back(
                bind_argument(argument, nodes, group, group_number, buffers));
        launch.global_size = listed.range.global;
        launch.local_size = listed.range.local;
        launch.domain = group.domain;
        launch.steps = listed.steps;
        launch.bytes_read = listed.bytes;
    }
    if (group.launches->all().empty()) return;
    for (const int output : group.outputs) {
        const Node& node = nodes[output];
        if (buffers.slot_of[output] == in_registers) continue;
        plan.launches.back().outputs.push_back({node.dtype, node.shape, node.reason_stored()});
    }
}

}  // namespace frit::plan
