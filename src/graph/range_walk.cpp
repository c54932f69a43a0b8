#include "graph/range_walk.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>

#include "os/compiler.hpp"

namespace frit::graph {
namespace {

using End = Interval::Number;

constexpr int most_steps_for_check = 96;
constexpr int most_steps_for_store = 24;

bool is_among(Op op, std::initializer_list<Op> ops) {
    return std::find(ops.begin(), ops.end(), op) != ops.end();
}

bool is_finite(const Interval& interval) {
    return std::isfinite(interval.least) && std::isfinite(interval.most);
}

Range range_of_constant(const Recipe& recipe) {
    const DType held = graph::widened(recipe.dtype);
    return Range::of(&recipe.bits, held, 1);
}

// The range of a function that is monotonic in each operand, whose extremes lie at the corners.
template <class Function>
Interval at_corners(const Interval& a, const Interval& b, Function function) {
    const auto [least, most] =
        std::minmax<End>({function(a.least, b.least), function(a.least, b.most),
                          function(a.most, b.least), function(a.most, b.most)});
    return {least, most};
}

// Floats are computed in double, as a kernel would round them: a wider type would round twice.
template <class T>
std::optional<Interval> of_arithmetic(Op op, const Interval& a, const Interval& b) {
    const auto corners = [&](auto function) {
        return at_corners(
            a, b, [&](End x, End y) { return function(static_cast<T>(x), static_cast<T>(y)); });
    };
    if (!is_finite(a) || !is_finite(b)) return std::nullopt;
    if (op == "add") return corners(std::plus());
    if (op == "subtract") return corners(std::minus());
    if (op == "multiply") return corners(std::multiplies());
    if (op == "divide" && b.least > 0) return corners(std::divides());
    return std::nullopt;
}

End floor_quotient(End a, End b) {
    const auto dividend = static_cast<os::Int128>(a);
    const auto divisor = static_cast<os::Int128>(b);
    const os::Int128 quotient = dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
    return static_cast<End>(quotient);
}

std::optional<Interval> of_integers(Op op, const Interval& a, const Interval& b) {
    if (op == "remainder" && b.least >= 0) {  // a remainder by 0 is 0
        const End most = std::max<End>(b.most - 1, 0);
        return Interval{0, a.least >= 0 ? std::min(a.most, most) : most};
    }
    if (op == "floor_divide" && b.least > 0) return at_corners(a, b, floor_quotient);
    if (op == "right_shift" && b.least >= 0 && b.most < 64) {
        return at_corners(a, b, [](End x, End count) {
            return std::floor(std::ldexp(x, -static_cast<int>(count)));
        });
    }
    if (op == "bitwise_and" && (a.least >= 0 || b.least >= 0))
        return Interval{0,
                        std::min(a.least >= 0 ? a.most : b.most, b.least >= 0 ? b.most : a.most)};
    return of_arithmetic<End>(op, a, b);
}

Interval of_one_operand(Op op, const Interval& a) {
    if (op == "negative") return {-a.most, -a.least};
    if (op == "absolute") return {std::max<End>({a.least, -a.most, 0}), std::max(a.most, -a.least)};
    return {op == "ceil" ? std::ceil(a.least) : std::floor(a.least),
            op == "floor" ? std::floor(a.most) : std::ceil(a.most)};
}

// Turns a range of exact results into the range that `dtype` holds. Rounding keeps the order of the
// results, but wrapping does not, so a range that may wrap becomes the dtype's whole range.
Range held_as(DType dtype, Range range) {
    const Range whole = Range::of(dtype);
    if (range.ends.empty()) return whole;
    if (is_integer(dtype)) {
        if (range.may_be_nan || range.is_nominal || !whole.ends.contains(range.ends)) return whole;
        for (Interval* part : {&range.ends, &range.inner})
            *part = {std::trunc(part->least), std::trunc(part->most)};
        return range;
    }
    auto& [least, most] = range.ends;
    if (is_half(dtype)) {
        const Interval::Number last_of_all_integers = dtype == DType::float16 ? 2048 : 256;
        if (!Interval{-last_of_all_integers, last_of_all_integers}.contains(range.ends))
            return whole;
        range.ends = {std::floor(least), std::ceil(most)};
    } else if (dtype == DType::float32) {
        range.ends = {static_cast<float>(least), static_cast<float>(most)};
    } else {
        range.ends = {static_cast<double>(least), static_cast<double>(most)};
    }
    range.inner = range.ends;
    return range;
}

class RangeWalk {
public:
    RangeWalk(int steps, std::vector<Value*>* loose) : steps_(steps), loose_(loose) {}

    /// A null `view` stands for all of the value.
    Range of(Value& value, const Layout* view);

private:
    Range of_recipe(const Value& value, const Layout* view);
    Range of_map(const Value& value, const Layout* view);
    Range of_reduction(const Value& value);
    Range of_input(const Value& value, int index, const Layout* view = nullptr);

    int steps_;  ///< that are left, which also bounds the depth of the recursion
    std::vector<Value*>* loose_;
};

Range RangeWalk::of(Value& value, const Layout* view) {
    const DType dtype = value.dtype();
    if (dtype == DType::bool_ || is_complex(dtype)) return Range::of(dtype);
    if (value.kind() == Kind::constant) return range_of_constant(value.recipe());
    if (value.kind() == Kind::iota) {
        return view ? Range::between(view->lowest(), view->highest())
                    : Range::between(0, value.size() - 1);
    }
    if (view && view->size() == value.size() && view->is_contiguous()) view = nullptr;
    const RangeNote* note = value.range_note();
    const Range* kept = note && note->range ? &*note->range : nullptr;
    if (loose_ && value.kind() == Kind::stored && !(note && note->is_tight))
        loose_->push_back(&value);
    if (!value.pending() || (kept && !view) || --steps_ < 0) return kept ? *kept : Range::of(dtype);
    const Range found = of_recipe(value, view);
    const bool is_better = !kept || (!found.may_be_nan && kept->ends.contains(found.ends) &&
                                     kept->inner.contains(found.inner));
    return is_better ? found : *kept;
}

Range RangeWalk::of_input(const Value& value, int index, const Layout* view) {
    const Edge& input = value.inputs()[index];
    const std::optional<Layout> part = view ? compose(*view, input.layout) : std::nullopt;
    return of(*input.value, part ? &*part : &input.layout);
}

Range RangeWalk::of_recipe(const Value& value, const Layout* view) {
    if (value.kind() == Kind::map) return of_map(value, view);
    if (value.kind() == Kind::reduce) return of_reduction(value);
    if (value.kind() != Kind::update) return Range::of(value.dtype());
    const Range written = of_input(value, 1);
    return written | of(*value.inputs()[0].value, view);
}

Range RangeWalk::of_reduction(const Value& value) {
    const Op op = value.recipe().op;
    if (op == "maximum" || op == "minimum") return of_input(value, 0);
    if (op != "add" || !is_integer(value.dtype())) return Range::of(value.dtype());
    const std::int64_t terms = value.inputs()[0].layout.size() / value.size();
    const Interval term = of_input(value, 0).ends;
    return held_as(value.dtype(), Range::between(term.least * terms, term.most * terms));
}

Range RangeWalk::of_map(const Value& value, const Layout* view) {
    const Op op = value.recipe().op;
    const DType dtype = value.dtype();
    const auto input = [&](int index) { return of_input(value, index, view); };
    if (op == "gather") return of(*value.inputs()[0].value, nullptr);
    if (op == "where") return input(1) | input(2);
    if (op == "copy" || op == "positive")
        return value.inputs()[0].value->dtype() == dtype ? input(0) : held_as(dtype, input(0));
    if (is_among(op, {"negative", "absolute", "floor", "ceil", "trunc", "rint"})) {
        Range range = input(0);
        range.inner = range.ends = of_one_operand(op, range.ends);
        return held_as(dtype, range);
    }
    if (!is_among(op, {"add", "subtract", "multiply", "divide", "maximum", "minimum", "remainder",
                       "floor_divide", "right_shift", "bitwise_and"})) {
        return Range::of(dtype);
    }
    // The second operand is most often the bound, as in `x % n`, so it is visited before the walk
    // runs out of steps.
    const Range b = input(1);
    const Range a = input(0);
    if (a.ends.empty() || b.ends.empty()) return Range::of(dtype);
    std::optional<Interval> ends;
    if (op == "maximum" || op == "minimum") {
        ends = at_corners(a.ends, b.ends, [&](End x, End y) {
            return op == "maximum" ? std::max(x, y) : std::min(x, y);
        });
    } else {
        ends = (is_integer(dtype) ? of_integers : of_arithmetic<double>)(op, a.ends, b.ends);
    }
    if (!ends) return Range::of(dtype);
    return held_as(dtype, {*ends, *ends, a.may_be_nan || b.may_be_nan,
                           a.is_nominal || b.is_nominal || op == "divide"});
}

}  // namespace

Range infer_range(const Operand& operand, std::vector<Value*>* loose) {
    return RangeWalk(most_steps_for_check, loose).of(*operand.value, &operand.layout);
}

// Floats are seldom checked, so their ranges are followed only through gathers and copies, which is
// how shuffled targets are made.
void keep_inferred_range(Value& value) {
    const bool is_picked =
        value.kind() == Kind::map && is_among(value.recipe().op, {"gather", "copy"});
    if (!value.pending() || !(is_integer(value.dtype()) || is_picked)) return;
    if (value.range_note() && value.range_note()->range) return;
    const Range range = RangeWalk(most_steps_for_store, nullptr).of(value, nullptr);
    if (!range.ends.contains(Range::of(value.dtype()).ends)) value.keep_range(range);
}

}  // namespace frit::graph
