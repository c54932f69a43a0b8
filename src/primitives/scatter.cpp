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

// The places are sorted here, and one unit takes each run of equal places.
kernel void scatter_runs(UNITS, global M *target, global const long *places, global const M *values,
                         long step) {
    FOR_EACH_UNIT {
        const long place = places[unit];
#ifdef COMBINES
        if (place < 0 || (unit > 0 && places[unit - 1] == place)) continue;
        T so_far = LOAD(target, place);
        for (long i = unit; i < units && places[i] == place; ++i) {
            so_far = combine(so_far, LOAD(values, i * step));
        }
        STORE(target, place, so_far);
#else
        if (place >= 0 && (unit + 1 == units || places[unit + 1] != place)) WRITE(unit);
#endif
    }
}

#endif
)";

constexpr std::int64_t most_one_by_one_on_gpu = 128;

/// The inputs are the target, the places, and either one value or a value for each place.
struct Scatter {
    static constexpr Traits traits{.name = "scatter", .in_place = true};

    enum class Order : std::uint16_t {
        any,         ///< no two writes conflict
        one_by_one,  ///< on one work-item for each element of a row
        sorted,      ///< equal places are neighbours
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
            combines ? kernels::element_types(target.dtype, op) + "#define COMBINES\n"
                     : kernels::plain_bytes(size);
        const std::int64_t count = places.size();
        const std::int64_t step = values.size() == 1 ? 0 : 1;
        const std::int64_t bytes = count * (8 + size + step * size);
        if (order == Order::sorted) {
            return launches.launch_units(
                {scatter_source, types + "#define SORTED\n", "scatter_runs"}, {count, 1, bytes},
                {target, places, values, step});
        }
        const std::int64_t units = order == Order::any ? count : row;
        launches.launch_units({scatter_source, types, "scatter"}, {units, count / units, bytes},
                              {target, places, values, step, count});
    }
};

void record_scatter(const NDArray& target, NDArray places, const NDArray& given,
                    std::optional<Op> op, bool are_distinct, std::int64_t row) {
    const bool has_one_value = given.size() == 1;
    NDArray values = has_one_value ? given : broadcast_to(given, places.shape());
    Scatter how{.combines = op.has_value(), .op = op.value_or(Op())};
    if (!are_distinct && (op || !has_one_value)) {
        const bool is_cpu = target.engine().library().is_cpu();
        if (!is_cpu && row <= INT32_MAX) how.row = static_cast<std::int32_t>(row);
        const bool few = is_cpu || places.size() / how.row <= most_one_by_one_on_gpu;
        how.order = few ? Scatter::Order::one_by_one : Scatter::Order::sorted;
    }
    if (how.order == Scatter::Order::sorted) {
        const Sorted sorted = sort_rows(flatten(places));
        places = sorted.values;
        if (!has_one_value) values = gather(c_copy(values), as_dtype(sorted.order, DType::int64));
    }
    target.move_cell_to(record(how, {whole_cell(target), places, values})[0].value());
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
        [&](const Layout& old) { return gradient_of_scatter(places, op, are_distinct, old); });
}

}  // namespace frit::array
