#include <bit>

#include "primitives/blocks/numbers.hpp"
#include "support/arithmetic.hpp"

namespace frit::array {
namespace {

constexpr std::string_view panels_source =
#include "primitives/blocks/numbers.cl.inc"

#include "primitives/blocks/panels.cl.inc"
    ;

constexpr std::int64_t least_strip = 4096;  // elements
constexpr std::int64_t fewest_strips = 3;   // that pay for a launch for each column

/// The launches that factorise the first input into the first result.
class PanelSteps {
public:
    explicit PanelSteps(Launches& launches)
        : launches_(launches),
          panels_(launches.input(0)),
          rows_(panels_.shape[1]),
          columns_(panels_.shape[2]),
          strips_(std::min(rows_ * columns_ / least_strip,
                           std::int64_t{launches.compute_units()} / panels_.shape[0])) {
        if (strips_ < fewest_strips) strips_ = 1;
    }

    WrittenKernel kernel(const char* name) const {
        const auto padded = std::max<int>(std::bit_ceil<std::uint64_t>(columns_), 16);
        return {panels_source,
                text("{}#define COLUMNS {}\n#define SIDE {}\n", numbers_of(panels_), padded,
                     std::min(padded, launches_.group_size())),
                name};
    }

    /// In each step, a strip leaves `part_size` elements of that dtype for the next.
    void list(const char* name, DType part_dtype, std::int64_t part_size) const {
        const std::int64_t groups = panels_.shape[0] * strips_;
        const Operand spare = launches_.scratch(panels_.dtype, panels_.size());
        const Operand parts = launches_.scratch(part_dtype, 2 * groups * part_size);
        const std::int64_t steps = strips_ == 1 ? columns_ + 1 : 1;
        const WrittenKernel written = kernel(name);
        for (std::int64_t first = 0; first <= columns_; first += steps) {
            launches_.launch_groups(
                written, {groups, steps * rows_ * columns_ / strips_, 2 * steps * panels_.bytes()},
                {rows_, columns_, strips_, first, first + steps, panels_, launches_.result(0),
                 spare, parts, launches_.result(1)});
        }
    }

private:
    Launches& launches_;
    Operand panels_;
    std::int64_t rows_;
    std::int64_t columns_;
    std::int64_t strips_;
};

struct PanelElimination {
    static constexpr Traits traits{"elimination"};

    static Specs results(std::span<const Spec> inputs) {
        return {inputs[0], {DType::int64, {inputs[0].shape[0], inputs[0].shape[2]}}};
    }

    static void launch(Launches& launches) {
        PanelSteps(launches).list("eliminate_panel", DType::float64, 2);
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
        PanelSteps(launches).list("reflect_panel", panels.dtype, panels.shape[2]);
    }
};

}  // namespace

Elimination eliminate_panels(const NDArray& panels) {
    const Results made = record(PanelElimination{}, {panels});
    return {made[0], made[1], order_after(made[1], panels.shape()[1])};
}

NDArray order_after(const NDArray& pivots, std::int64_t rows) {
    return record(Exchanges{rows}, {pivots})[0];
}

Reflected reflect_panels(const NDArray& panels) {
    const Results made = record(PanelReflection{}, {panels});
    return {made[0], made[1]};
}

}  // namespace frit::array
