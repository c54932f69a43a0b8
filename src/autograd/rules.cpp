// The gradients of all that is not elementwise.

#include "array/algebra.hpp"
#include "array/host.hpp"
#include "array/writes.hpp"
#include "autograd/derivatives.hpp"
#include "numpy/folds.hpp"
#include "numpy/places.hpp"
#include "numpy/products.hpp"

namespace frit::autograd {
namespace {

using namespace array;  // NOLINT(google-build-using-namespace): for its operators
using std::int64_t;

Over keeping(Axes axes, int rank) { return {select(c_order(rank), axes), true}; }

// With one zero, only that element matters to the product; with more, none does.
NDArray product_of_others(const NDArray& x, const Over& over) {
    const NDArray is_zero = equal(x, 0);
    const NDArray factors = where(is_zero, 1, x);
    const NDArray other_zeros = sum(is_zero, over) - is_zero;
    return where(other_zeros > 0, 0, prod(factors, over) / factors);
}

// As in PyTorch's `amax`, equal extremes share the gradient.
NDArray shared_by_extremes(const NDArray& g, const NDArray& x, const NDArray& extreme,
                           const Over& over) {
    const NDArray wins = equal(x, extreme) | is_nan(x);
    return where(wins, g / sum(wins, {over.axes, true, g.dtype()}), 0);
}

// Its axes lie as the factor's do, so that a transposed weight's gradient needs no copy.
NDArray factor_gradient(const NDArray& g, const NDArray& other, const Layout& factor) {
    const Dims order = memory_order(factor);
    const Layout lying = permute(factor, order);
    const Axes summed = ~graph::long_axes(lying.shape) & graph::all_axes(factor.rank());
    const NDArray sums = contract(transpose(g, order), transpose(other, order), summed);
    return transpose(with_unit_axes(sums, summed, factor.rank()), inverse_order(order));
}

// All the elements that the cell's present step has.
Link link_to_cell(const NDArray& array) {
    const Step* step = step_of(array);
    if (!step || !step->active) return {};
    return {std::static_pointer_cast<Step>(array.origin()), step->layout};
}

// A write through a view of another dtype changes elements in a way that has no derivative.
bool spoils(const NDArray& target) {
    const Step* step = step_of(target);
    if (!step || !step->active || step->dtype == target.dtype()) return false;
    refuse("a write through a view of another dtype", std::array{Input(target)}, target);
    return true;
}

class Rules final : public Tape {
public:
    void mapped(Op op, std::span<const Input> inputs, const NDArray& result) override {
        attach_map(op, inputs, result);
    }

    void reduced(Op op, const NDArray& array, Axes axes, const NDArray& result) override {
        if (op == "add") {
            const auto rule = [axes, shape = array.shape()](Flow& flow) {
                flow.give(0,
                          broadcast_to(with_unit_axes(flow.gradient(), axes, shape.size()), shape));
            };
            return attach(result, "sum", {link_to(array)}, rule, Holds::nothing);
        }
        const auto rule = [op, axes, x = keep(array), y = keep(result)](Flow& flow) {
            const NDArray g = with_unit_axes(flow.gradient(), axes, x.rank());
            const Over over = keeping(axes, x.rank());
            flow.give(0, op == "multiply"
                             ? g * product_of_others(x, over)
                             : shared_by_extremes(g, x, with_unit_axes(y, axes, x.rank()), over));
        };
        attach(result, text("{}.reduce", op->name), {link_to(array)}, rule);
    }

    void contracted(const NDArray& first, const NDArray& second, Axes axes,
                    const NDArray& result) override {
        std::vector<Link> links{link_to(first), link_to(second)};
        const std::array others{links[0].step ? std::optional(keep(second)) : std::nullopt,
                                links[1].step ? std::optional(keep(first)) : std::nullopt};
        const auto rule = [others, axes,
                           layouts = std::array{first.layout(), second.layout()}](Flow& flow) {
            const NDArray g = with_unit_axes(flow.gradient(), axes, layouts[0].rank());
            for (const int side : {0, 1}) {
                if (const std::optional<NDArray>& other = others[side]) {
                    flow.give(side, broadcast_to(factor_gradient(g, *other, layouts[side]),
                                                 layouts[side].shape));
                }
            }
        };
        attach(result, "a matrix product", std::move(links), rule);
    }

    void accumulated(const NDArray& array, int axis, const NDArray& result) override {
        const auto rule = [axis](Flow& flow) {
            const Slice backwards{.step = -1};
            const NDArray sums =
                accumulate("add", slice_along(flow.gradient(), axis, backwards), axis, {});
            flow.give(0, slice_along(sums, axis, backwards));
        };
        attach(result, "cumsum", {link_to(array)}, rule, Holds::nothing);
    }

    void joined(std::span<const NDArray> parts, int axis, const NDArray& result) override {
        const bool stacked = parts[0].rank() < result.rank();
        std::vector<Link> links;
        std::vector<int64_t> ends{0};
        for (const NDArray& part : parts) {
            links.push_back(link_to(part));
            ends.push_back(ends.back() + (stacked ? 1 : part.shape()[axis]));
        }
        const auto rule = [axis, stacked, ends](Flow& flow) {
            for (int i = 0; i + 1 < std::ssize(ends); ++i) {
                flow.give(i, stacked ? element_along(flow.gradient(), axis, i)
                                     : slice_along(flow.gradient(), axis, {ends[i], ends[i + 1]}));
            }
        };
        attach(result, "concatenate", std::move(links), rule, Holds::nothing);
    }

    void gathered(const NDArray& array, const NDArray& places, const NDArray& result) override {
        Link link = link_to(array);
        if (!link.step) return;
        const int64_t size = link.step->size;
        link.layout = {{size}, {1}, link.step->first};
        const auto rule = [places = keep(places), size, first = link.step->first](Flow& flow) {
            const NDArray& g = flow.gradient();
            const NDArray sums = full(g.engine(), {size}, 0, g.dtype());
            const NDArray own = places - first;
            scatter(sums, where(own < size, own, -1), g, Op("add"));
            flow.give(0, sums);
        };
        attach(result, "indexing with an array", {link}, rule);
    }

    void moved(const NDArray& array, const NDArray& result) override {
        const auto rule = [&engine = array.engine()](Flow& flow) {
            flow.give(0, to_engine(flow.gradient(), engine));
        };
        attach(result, "to_device", {link_to(array)}, rule, Holds::nothing);
    }

    void refused(std::string_view name, std::span<const Input> inputs,
                 const NDArray& result) override {
        refuse(name, inputs, result);
    }

    void before_write(const NDArray& target) override {
        if (target.hides_origin()) {
            throw Error("this view was taken under no_grad, so a write to it cannot be recorded");
        }
        const Step* step = step_of(target);
        if (!step || step->kind != Step::Kind::leaf || !step->active) return;
        throw Error(
            "a leaf that requires gradients cannot be written to; do it under frit.no_grad(), or "
            "write to a copy()");
    }

    void written(const NDArray& target, const NDArray& source) override {
        if (target.size() == 0 || spoils(target)) return;
        if (target.size() == storage_size(target)) {
            const auto rule = [](Flow& flow) { flow.give(0, flow.gradient()); };
            const Link link = link_to(source);
            target.set_origin(nullptr);
            return attach(target, "assignment", {link}, rule, Holds::nothing);
        }
        Link old = link_to_cell(target);
        const auto rule = [view = target.layout(), before = old.layout](Flow& flow) {
            const NDArray all = c_copy(flow.gradient());
            if (flow.wants(0)) flow.give(0, c_copy(all.view(view)));
            if (!flow.wants(1)) return;
            assign(all.view(view), 0);
            flow.give(1, all.view(before));
        };
        attach_to_cell(target, {link_to(source), std::move(old)}, rule, Holds::nothing);
    }

    void scattered(const NDArray& target, const NDArray& places, const NDArray& values,
                   std::optional<Op> op, bool are_distinct) override {
        if (places.size() == 0 || spoils(target)) return;
        if (op && *op != "add" && *op != "subtract") {
            return refuse(text("{}.at", (*op)->name), std::array<Input, 2>{target, values}, target);
        }
        Link old = link_to_cell(target);
        const auto rule = [places = keep(places), op, are_distinct,
                           before = old.layout](Flow& flow) {
            const NDArray all = c_copy(flow.gradient());
            if (flow.wants(0)) {
                const NDArray g = where(op || are_distinct ? places >= 0 : stays(all, places),
                                        gather(all, places), 0);
                flow.give(0, op && *op == "subtract" ? -g : g);
            }
            if (!flow.wants(1)) return;
            if (!op) scatter(all, places, full(all.engine(), {}, 0, all.dtype()));
            flow.give(1, all.view(before));
        };
        attach_to_cell(target, {link_to(values), std::move(old)}, rule, Holds::arrays);
    }

private:
    // Which writes no later one to the same place replaces.
    static NDArray stays(const NDArray& cell, const NDArray& places) {
        const NDArray turns = reshape(count_to(cell, places.size()), places.shape());
        const NDArray last = full(cell.engine(), cell.shape(), -1, DType::int64);
        scatter(last, places, turns);
        return equal(gather(last, places), turns);
    }

    static void attach_to_cell(const NDArray& target, std::vector<Link> inputs, Rule rule,
                               Holds holds) {
        const NDArray all = target.view(Layout::dense({storage_size(target)}));
        attach(all, "assignment", std::move(inputs), std::move(rule), holds);
        target.set_origin(all.origin());
    }
};

}  // namespace

Tape& tape() {
    static Rules rules;
    return rules;
}

}  // namespace frit::autograd
