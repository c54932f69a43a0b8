#include "plan/lowering.hpp"

#include "codegen/product/product.hpp"
#include "codegen/schedule.hpp"

namespace frit::plan {
namespace {

using codegen::Schedule;

constexpr std::int64_t most_added_parts = 4;

class Lowering {
public:
    explicit Lowering(const codegen::Target& target) : target_(target) {}

    int add(Node node) {
        if (node.copies_base) copy_base(node);
        if (node.reduces()) {
            if (!node.is_product()) reduce_rows_first(node);
            split(node);
        }
        return append(std::move(node));
    }

    Nodes result() { return std::move(lowered_); }

private:
    int append(Node node) {
        int rows = -1;
        if (node.kind == Kind::reduce && node.parts == 1 && node.size() > 1 &&
            codegen::schedule_of(node.domain(), node.axes) == Schedule::rows) {
            rows = static_cast<int>(lowered_.size());
        } else if (node.kind == Kind::map) {
            for (const Read& input : node.inputs) rows = std::max(rows, row_reduction_[input.node]);
        }
        row_reduction_.push_back(rows);
        lowered_.push_back(std::move(node));
        return static_cast<int>(lowered_.size()) - 1;
    }

    void copy_base(Node& update) {
        Read& target = update.inputs[0];
        target.node = append({.kind = Kind::map,
                              .op = "copy",
                              .dtype = update.dtype,
                              .shape = update.shape,
                              .inputs = {{target.node, Layout::dense(update.shape)}},
                              .is_materialised = true,
                              .why = "a copy to write to, since the old value is still needed"});
    }

    // Makes `reduction` the second of two steps. The first folds `axes`, and has this `shape`.
    void take_two_steps(Node& reduction, Axes axes, const Dims& shape, std::int64_t parts) {
        Node first{.kind = reduction.kind,
                   .op = reduction.op,
                   .dtype = reduction.dtype,
                   .shape = shape,
                   .axes = axes,
                   .primitive = reduction.primitive,
                   .inputs = reduction.inputs,
                   .is_materialised = true,
                   .why = "partial results",
                   .parts = parts};
        if (reduction.is_product()) reduction.op = "add";
        reduction.kind = Kind::reduce;
        reduction.primitive = {};
        reduction.inputs = {{append(std::move(first)), Layout::dense(shape)}};
    }

    // In `sum(f(a, a.sum(1)[:, None]))` the outer sum can share the inner one's pass, by rows.
    void reduce_rows_first(Node& reduction) {
        const int rows = row_reduction_[reduction.inputs[0].node];
        if (rows < 0 || reduction.domain().product() <= codegen::small_size) return;
        const Dims domain = reduction.domain();
        const Axes inner = lowered_[rows].axes;
        const bool within = (inner & ~reduction.axes) == 0 && inner != reduction.axes;
        if (!within || lowered_[rows].domain() != domain) return;
        take_two_steps(reduction, inner, graph::select(domain, ~inner), 1);
        reduction.axes = graph::select(reduction.axes, ~inner);
    }

    std::int64_t product_parts(const Node& node) const {
        const auto factor = [&](int input) { return lowered_[node.inputs[input].node].dtype; };
        return codegen::product_parts(
            node.product(), codegen::multiplied_as(factor(0), factor(1), node.dtype), target_);
    }

    // The axis of the parts is placed so that both steps have the same schedule, by rows or by
    // columns.
    void split(Node& reduction) {
        const std::int64_t parts =
            reduction.is_product()
                ? product_parts(reduction)
                : codegen::parts_for(reduction.domain(), reduction.axes, target_);
        if (parts == 1) return;
        const bool parts_last =
            !reduction.is_product() &&
            codegen::schedule_of(reduction.domain(), reduction.axes) == Schedule::rows;
        Dims shape = parts_last ? Dims{} : Dims{parts};
        for (const std::int64_t extent : reduction.shape) shape.push_back(extent);
        if (parts_last) shape.push_back(parts);
        const bool few = reduction.is_product() && parts <= most_added_parts;
        take_two_steps(reduction, reduction.axes, shape, parts);
        Node& first = lowered_.back();
        first.part_axis = parts_last ? shape.size() - 1 : 0;
        reduction.axes = graph::axis_bit(first.part_axis);
        if (few) add_parts(reduction, parts);
    }

    // A few parts are added by a map, which moves its elements in vectors. A reduction over columns
    // would take them one by one.
    void add_parts(Node& sum, std::int64_t parts) {
        const auto part = [&, all = sum.inputs[0].node](std::int64_t number) {
            Layout layout = Layout::dense(sum.shape);
            layout.offset = number * sum.size();
            return Read{all, std::move(layout)};
        };
        sum.kind = Kind::map;
        sum.axes = 0;
        sum.inputs = {part(0), part(1)};
        for (std::int64_t number = 2; number < parts; ++number) {
            const int so_far = append(
                {.op = sum.op, .dtype = sum.dtype, .shape = sum.shape, .inputs = sum.inputs});
            sum.inputs = {{so_far, Layout::dense(sum.shape)}, part(number)};
        }
    }

    const codegen::Target& target_;
    Nodes lowered_;
    std::vector<int> row_reduction_;  ///< by node: the latest row reduction that feeds it by maps
};

}  // namespace

Nodes lower(Nodes nodes, const codegen::Target& target) {
    Lowering lowering(target);
    std::vector<int> renumbered(nodes.size());
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        if (!nodes[i].needed) continue;
        if (nodes[i].kind == Kind::lost) graph::throw_lost();
        for (Read& input : nodes[i].inputs) input.node = renumbered[input.node];
        renumbered[i] = lowering.add(std::move(nodes[i]));
    }
    return lowering.result();
}

}  // namespace frit::plan
