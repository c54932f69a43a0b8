#include <bit>

#include "primitives/blocks/numbers.hpp"
#include "support/arithmetic.hpp"

namespace frit::array {
namespace {

constexpr std::string_view lu_source =
#include "primitives/blocks/numbers.cl.inc"

#include "primitives/blocks/lu_panels.cl.inc"
    ;
constexpr std::string_view qr_source =
#include "primitives/blocks/numbers.cl.inc"  // NOLINT(readability-duplicate-include)

#include "primitives/blocks/qr_panels.cl.inc"
    ;

/// How many work-groups share the rows of each panel.
std::int64_t strips_of(const Launches& launches, const Operand& panels) {
    constexpr std::int64_t least_strip = 4096;  // elements
    constexpr std::int64_t fewest_strips = 3;   // that pay for a launch for each step
    const std::int64_t strips = std::min(panels.shape[1] * panels.shape[2] / least_strip,
                                         std::int64_t{launches.compute_units()} / panels.shape[0]);
    return strips < fewest_strips ? 1 : strips;
}

/// The panels and their factors are transposed.
struct PanelElimination {
    static constexpr Traits traits{"elimination"};

    static Specs results(std::span<const Spec> inputs) {
        return {inputs[0], {DType::int64, {inputs[0].shape[0], inputs[0].shape[1]}}};
    }

    static void launch(Launches& launches) {
        const Operand panels = launches.input(0);
        const Operand spare = launches.scratch(panels.dtype, panels.size());
        const std::int64_t columns = panels.shape[1];
        const std::int64_t rows = panels.shape[2];
        const std::int64_t strips = strips_of(launches, panels);
        constexpr std::int64_t depth = 4;
        const std::int64_t steps = divide_up(columns, depth);
        const std::int64_t together = strips == 1 ? steps : 1;
        const WrittenKernel kernel{lu_source,
                                   text("{}#define DEPTH {}\n#define WIDEST {}\n",
                                        numbers_of(panels), depth, widest_block_of(panels.dtype)),
                                   "eliminate_panel"};
        for (std::int64_t first = 0; first < steps; first += together) {
            launches.launch_groups(kernel,
                                   {panels.shape[0] * strips,
                                    together * rows * depth * (depth * depth + columns / strips),
                                    2 * together * panels.bytes()},
                                   {rows, columns, strips, first, first + together, panels,
                                    launches.result(0), spare, launches.result(1)});
        }
    }
};

// Follows each row back through the exchanges.
constexpr std::string_view exchanges_source = R"(
kernel void order_of_rows(UNITS, long rows, long count, global const long *pivots, global long *order) {
    FOR_EACH_UNIT {
        long row = unit % rows;
        for (long j = count - 1; j >= 0; --j) {
            const long p = pivots[unit / rows * count + j];
            row = row == j ? p : row == p ? j : row;
        }
        order[unit] = row;
    }
})";

struct Exchanges {
    static constexpr Traits traits{"exchanges"};

    std::int64_t rows;

    Specs results(std::span<const Spec> inputs) const {
        return {{DType::int64, {inputs[0].shape[0], rows}}};
    }

    void launch(Launches& launches) const {
        const Operand pivots = launches.input(0);
        const Operand order = launches.result(0);
        launches.launch_units({exchanges_source, "", "order_of_rows"},
                              {order.size(), pivots.shape[1], order.bytes()},
                              {rows, pivots.shape[1], pivots, order});
    }
};

struct PanelReflection {
    static constexpr Traits traits{"reflection"};

    static Specs results(std::span<const Spec> inputs) {
        return {inputs[0], {inputs[0].dtype, {inputs[0].shape[0], inputs[0].shape[2]}}};
    }

    static void launch(Launches& launches) {
        const Operand panels = launches.input(0);
        const std::int64_t rows = panels.shape[1];
        const std::int64_t columns = panels.shape[2];
        const std::int64_t strips = strips_of(launches, panels);
        const std::int64_t groups = panels.shape[0] * strips;
        const Operand spare = launches.scratch(panels.dtype, panels.size());
        const Operand parts = launches.scratch(panels.dtype, 2 * groups * columns);
        const std::int64_t together = strips == 1 ? columns + 1 : 1;
        const auto padded = std::max<int>(std::bit_ceil<std::uint64_t>(columns), 16);
        const WrittenKernel kernel{
            qr_source,
            text("{}#define COLUMNS {}\n#define SIDE {}\n", numbers_of(panels), padded,
                 std::min(padded, launches.group_size())),
            "reflect_panel"};
        for (std::int64_t first = 0; first <= columns; first += together) {
            launches.launch_groups(
                kernel, {groups, together * rows * columns / strips, 2 * together * panels.bytes()},
                {rows, columns, strips, first, first + together, panels, launches.result(0), spare,
                 parts, launches.result(1)});
        }
    }
};

}  // namespace

Elimination eliminate_panels(const NDArray& panels) {
    const Results made = record(PanelElimination{}, {swap_axes(panels, 1, 2)});
    return {swap_axes(made[0], 1, 2), made[1], order_after(made[1], panels.shape()[1])};
}

NDArray order_after(const NDArray& pivots, std::int64_t rows) {
    return record(Exchanges{rows}, {pivots})[0];
}

Reflected reflect_panels(const NDArray& panels) {
    const Results made = record(PanelReflection{}, {panels});
    return {made[0], made[1]};
}

}  // namespace frit::array
