#include "primitives/blocks/numbers.hpp"
#include "support/arithmetic.hpp"

namespace frit::array {
namespace {

constexpr std::string_view tridiagonal_source =
#include "primitives/blocks/numbers.cl.inc"

#include "primitives/blocks/tridiagonal.cl.inc"
    ;

constexpr std::int64_t largest_for_one_group = 96;

struct Tridiagonalisation {
    static constexpr Traits traits{.name = "tridiagonalisation", .in_place = true};

    static Specs results(std::span<const Spec> inputs) {
        const Dims vectors{inputs[0].shape[0], inputs[0].shape[1]};
        const Spec reals{DType::float64, vectors};
        return {inputs[0], {inputs[0].dtype, vectors}, reals, reals};
    }

    static void launch(Launches& launches) {
        const Operand a = launches.result(0);
        const Operand taus = launches.result(1);
        const Operand diagonal = launches.result(2);
        const Operand beside = launches.result(3);
        const Operand product = launches.scratch(a.dtype, taus.size());
        const Operand w = launches.scratch(a.dtype, taus.size());
        const std::int64_t count = a.shape[0];
        const std::int64_t n = a.shape[1];
        const bool has_one_group = n <= largest_for_one_group;
        const int team = std::min(has_one_group ? 8 : 64, launches.group_size());
        const auto kernel = [&](const char* name) -> WrittenKernel {
            return {tridiagonal_source, text("{}#define TEAM {}\n", numbers_of(a), team), name};
        };
        if (has_one_group) {
            launches.launch_groups(kernel("tridiagonalise"), {count, n * n * n, 2 * a.bytes()},
                                   {n, a, taus, diagonal, beside, product, w});
            return;
        }
        const WrittenKernel reflection = kernel("tridiagonal_reflection");
        const WrittenKernel update = kernel("tridiagonal_update");
        const std::int64_t rows_of_group = launches.group_size() / team;
        for (std::int64_t j = 0; j < n; ++j) {
            const std::int64_t rest = n - 1 - j;
            const std::int64_t groups = divide_up(rest, rows_of_group);
            launches.launch_groups(reflection, {count, n, 4 * taus.bytes()},
                                   {n, j, a, taus, diagonal, beside, product, w});
            launches.launch_groups(update,
                                   {count * groups, rest * rows_of_group,
                                    2 * count * rest * rest * graph::size_of(a.dtype)},
                                   {n, j, groups, a, taus, diagonal, beside, product, w});
        }
    }
};

}  // namespace

Tridiagonal tridiagonalise(const NDArray& matrices) {
    const Results made = record(Tridiagonalisation{}, {matrices});
    return {made[0], made[1], made[2], made[3]};
}

}  // namespace frit::array
