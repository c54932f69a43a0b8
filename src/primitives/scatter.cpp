#include "array/bounds.hpp"
#include "array/storage.hpp"
#include "engine/engine.hpp"
#include "primitives/primitive.hpp"
#include "support/lock.hpp"

namespace frit::array {
namespace {

constexpr std::string_view scatter_source = R"(
// Writes values to places, or with COMBINES folds them into what is there. A negative place is
// skipped. `step` is 0 for one value at every place, and else 1.

#ifdef COMBINES
#define WRITE(i) STORE(target, places[i], combine(LOAD(target, places[i]), LOAD(values, (i) * step)))
#else
#define WRITE(i) (target[places[i]] = values[(i) * step])
#endif

#ifndef SORTED

// A unit writes every `units`th place, in order. Two units may write to the same place only if they
// write the same value.
kernel void scatter(UNITS, global M *target, global const long *places, global const M *values,
                    long step, long n) {
    FOR_EACH_UNIT {
        for (long i = unit; i < n; i += units) {
            if (places[i] >= 0) WRITE(i);
        }
    }
}

#else

// `sorted` has a key for each row of places, and `order` says which row that is. One unit takes each
// column of each run of equal rows.
kernel void scatter_runs(UNITS, global M *target, global const long *places, global const M *values,
                         long step, global const K *sorted, global const I *order, long rows,
                         long row) {
    FOR_EACH_UNIT {
        const long own = row == 1 ? unit : unit / row, column = unit - own * row;
        const K key = sorted[own];
#ifdef COMBINES
        if (own > 0 && sorted[own - 1] == key) continue;
        const long place = places[order[own] * row + column];
        if (place < 0) continue;
        T so_far = LOAD(target, place);
        for (long i = own; i < rows && sorted[i] == key; ++i) {
            so_far = combine(so_far, LOAD(values, (order[i] * row + column) * step));
        }
        STORE(target, place, so_far);
#else
        if (own + 1 < rows && sorted[own + 1] == key) continue;
        const long last = order[own] * row + column;
        if (places[last] >= 0) WRITE(last);
#endif
    }
}

#endif
)";

constexpr std::int64_t most_one_by_one_on_gpu = 128;

/// The inputs are the target, the places, and either one value or a value for each place. Then, if
/// the rows are sorted, come their keys and their order.
struct Scatter {
    static constexpr Traits traits{.name = "scatter", .in_place = true};

    // NOLINTNEXTLINE(performance-enum-size): a smaller one would leave padding in the parameters
    enum class Order : std::uint16_t {
        any,         ///< no two writes conflict
        one_by_one,  ///< on one work-item for each element of a row
        sorted,      ///< on one work-item for each element of a run of equal rows
    };

    std::int32_t row = 1;  ///< equal places are a multiple of this apart
    Order order = Order::any;
    bool combines = false;  ///< else the last value for a place stays
    Op op = {};

    static Specs results(std::span<const Spec> inputs) { return {inputs[0]}; }

    void launch(Launches& launches) const {
        const Operand target = launches.result(0);
        const Operand places = launches.input(1);
        const Operand values = launches.input(2);
        const int size = graph::size_of(target.dtype);
        const std::string types =
            combines
                ? kernels::element_types(target.dtype, op, launches.quirks()) + "#define COMBINES\n"
                : kernels::plain_bytes(size);
        const std::int64_t count = places.size();
        const std::int64_t step = values.size() == 1 ? 0 : 1;
        const std::int64_t bytes = count * (8 + size + step * size);
        if (order == Order::sorted) {
            const Operand sorted = launches.input(3);
            const Operand sources = launches.input(4);
            const std::string all_types =
                text("{}typedef {} K;\ntypedef {} I;\n#define SORTED\n", types,
                     graph::info(sorted.dtype).memory_type, graph::info(sources.dtype).memory_type);
            return launches.launch_units(
                {scatter_source, all_types, "scatter_runs"}, {count, 1, bytes},
                {target, places, values, step, sorted, sources, sorted.size(), row});
        }
        const std::int64_t units = order == Order::any ? count : row;
        launches.launch_units({scatter_source, types, "scatter"}, {units, count / units, bytes},
                              {target, places, values, step, count});
    }
};

// Sorts the rows by their first places. A key without a sign, and with a known range, takes the
// fewest passes.
Sorted sort_places(const NDArray& places, std::int64_t row, std::int64_t cell_size) {
    const NDArray firsts = element_along(reshape(places, {places.size() / row, row}), 1, 0);
    const NDArray keys = as_dtype(clamp(firsts, -1, cell_size - 1) + 1,
                                  cell_size <= INT32_MAX ? DType::int32 : DType::int64);
    state_range(keys, graph::Range::between(0, cell_size));
    return sort_rows(keys);
}

void record_scatter(const NDArray& target, const NDArray& keys, const NDArray& given,
                    std::optional<Op> op, bool are_distinct, std::int64_t row) {
    const bool has_one_value = given.size() == 1;
    const NDArray values = has_one_value ? given : broadcast_to(given, keys.shape());
    const NDArray cell = whole_cell(target);
    Scatter how{.combines = op.has_value(), .op = op.value_or(Op())};
    if (!are_distinct && (op || !has_one_value)) {
        const bool is_cpu = target.engine().library().is_cpu();
        if (!is_cpu && row <= INT32_MAX) how.row = static_cast<std::int32_t>(row);
        const bool few = keys.size() / how.row <= most_one_by_one_on_gpu;
        const bool adds = op && (*op == "add" || *op == "subtract");
        if (adds && !few && suits_bins(cell, keys.size())) {
            return target.move_cell_to(
                add_to_bins(cell, keys, *op == "add" ? values : -values).value());
        }
        how.order = is_cpu || few ? Scatter::Order::one_by_one : Scatter::Order::sorted;
    }
    const NDArray places = as_dtype(keys, DType::int64);
    if (how.order != Scatter::Order::sorted)
        return target.move_cell_to(record(how, {cell, places, values})[0].value());
    const Sorted sorted = sort_places(places, how.row, cell.size());
    target.move_cell_to(
        record(how, {cell, places, values, sorted.values, sorted.order})[0].value());
}

// Returns a mask of the writes that no later write to the same place replaces.
NDArray lasting_writes(const NDArray& cell, const NDArray& places) {
    const NDArray turns = reshape(count_to(cell, places.size()), places.shape());
    const NDArray last = full(cell.engine(), cell.shape(), -1, DType::int64);
    scatter(last, places, turns);
    return equal(gather(last, places), turns);
}

Gradient gradient_of_scatter(const NDArray& places, std::optional<Op> op, bool are_distinct,
                             const Layout& old) {
    if (op && *op != "add" && *op != "subtract") return {.name = text("{}.at", (*op)->name)};
    return {[places = saved(places), op, are_distinct, old](GradientFlow& flow) {
        const NDArray all = c_copy(flow.gradient());
        if (flow.wants(0)) {
            const NDArray counts = op || are_distinct ? places >= 0 : lasting_writes(all, places);
            const NDArray g = where(counts, gather(all, places), 0);
            flow.give(0, op && *op == "subtract" ? -g : g);
        }
        if (!flow.wants(1)) return;
        if (!op) scatter(all, places, full(all.engine(), {}, 0, all.dtype()));
        flow.give(1, all.view(old));
    }};
}

}  // namespace

void scatter(const NDArray& target, const NDArray& places, const NDArray& values,
             std::optional<Op> op, bool are_distinct, std::int64_t row) {
    const EngineLock lock;
    taped_write(
        target, values, places.size() == 0 ? Coverage::nothing : Coverage::part,
        [&] { record_scatter(target, places, values, op, are_distinct, row); },
        [&](const Layout& old) {
            return gradient_of_scatter(as_dtype(places, DType::int64), op, are_distinct, old);
        });
}

}  // namespace frit::array
