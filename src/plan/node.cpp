#include "plan/node.hpp"

#include <algorithm>
#include <bit>
#include <unordered_set>

namespace frit::plan {
namespace {

constexpr std::int64_t expansion_factor = 8;

// Why a map that `user` reads cannot be computed inside it; empty if it can be.
std::string_view reason_to_materialise(const Node& user, const Read& input) {
    if (input.symbol != no_symbol) return "written to";
    if (user.is_product()) return "a factor of a matrix product";
    if (!input.anywhere) return {};
    return user.kind == Kind::map ? "indexed by an array" : "an input of a primitive";
}

}  // namespace

Nodes nodes_of(const Structure& structure) {
    const auto dims = [&](int at, int rank) {
        return Dims(std::span(structure.dims).subspan(at, rank));
    };
    Nodes nodes;
    nodes.reserve(structure.nodes.size());
    auto input = structure.inputs.begin();
    auto primitive = structure.primitives.begin();
    for (const Structure::Node& described : structure.nodes) {
        Node node{
            .kind = described.kind,
            .op = described.op,
            .dtype = described.dtype,
            .shape = dims(described.shape, described.rank),
            .axes = described.roll == 0 ? described.axes : 0,
            .primitive = described.kind == Kind::primitive ? *primitive++ : graph::Primitive(),
            .result = described.result,
            .roll = described.roll,
            .rolled_axis = std::countr_zero(described.axes),
            .history = described.history,
            .named = described.named,
            .is_temporary = described.is_temporary,
            .used_outside = described.used_outside,
            .origin = static_cast<int>(nodes.size()),
            .is_materialised = graph::is_pending(described.kind) && described.kind != Kind::map};
        if (described.root) {
            node.needed = node.keep = true;
            node.materialise("asked for");
        }
        for (int i = 0; i < described.input_count; ++i, ++input) {
            const Layout layout{dims(input->layout, input->rank),
                                dims(input->layout + input->rank, input->rank), input->offset};
            const bool anywhere = node.primitive.is_standalone() ||
                                  (i == 0 && node.kind == Kind::map && node.op == "gather");
            node.inputs.push_back({input->source, layout, input->symbol,
                                   input->avoids_write != 0 && !anywhere, anywhere});
            const std::string_view why = reason_to_materialise(node, node.inputs.back());
            Node& source = nodes[input->source];
            if (source.kind == Kind::map && !why.empty()) source.materialise(why);
        }
        nodes.push_back(std::move(node));
    }
    return nodes;
}

int end_of_results(const Nodes& nodes, int primitive) {
    int end = primitive + 1;
    while (end < std::ssize(nodes) && nodes[end].kind == Kind::sibling) ++end;
    return end;
}

Expression expression_of(const Nodes& nodes, int node) {
    Expression expression;
    std::int64_t largest_source = 1;
    std::unordered_set<int> seen;
    for (std::vector<int> open{node}; !open.empty();) {
        const Node& next = nodes[open.back()];
        open.pop_back();
        ++expression.operations;
        expression.cost += next.op->cost;
        expression.random = expression.random || next.op == "random_bits";
        for (const Read& input : next.inputs) {
            const Node& source = nodes[input.node];
            if (source.kind == Kind::constant || source.kind == Kind::iota) continue;
            if (!seen.insert(input.node).second) continue;
            (source.is_inlined() ? open : expression.sources).push_back(input.node);
            if (!source.is_inlined()) largest_source = std::max(largest_source, source.size());
        }
    }
    expression.expands = nodes[node].size() / expansion_factor > largest_source;
    return expression;
}

}  // namespace frit::plan
