#include "primitives/blocks/numbers.hpp"

namespace frit::array {
namespace {

constexpr std::string_view secular_source =
#include "primitives/blocks/secular.cl.inc"
    ;

constexpr std::int64_t usual_steps_to_a_root = 8;

struct SecularEquation {
    static constexpr Traits traits{"secular equation"};

    static Specs results(std::span<const Spec> inputs) {
        const Dims& shape = inputs[0].shape;
        return {inputs[0], {DType::float64, {shape[0], shape[1], shape[1]}}};
    }

    static void launch(Launches& launches) {
        const Operand given = launches.input(0);
        const std::int64_t n = given.shape[1];
        const auto reals = [&](int each) {
            return launches.scratch(DType::float64, each * given.size());
        };
        const Operand rows = launches.scratch(DType::int64, given.size());
        const Operand slots = launches.scratch(DType::int64, given.size());
        const Operand d = reals(1);
        const Operand z = reals(1);
        const Operand values = reals(1);
        const Operand weights = reals(1);
        const Operand turns = reals(2);
        const Operand roots = reals(2);
        const auto kernel = [](const char* name) {
            return WrittenKernel{secular_source, text("#define PADDING {}\n", padding_eigenvalue),
                                 name};
        };
        const auto passes = [&](std::int64_t count) {
            return kernels::Amount{given.size(), count * n, 4 * given.bytes()};
        };
        launches.launch_units(kernel("rank"), passes(1), {n, given, rows, d});
        launches.launch_units(kernel("deflate"), {given.shape[0], 8 * n, 4 * given.bytes()},
                              {n, rows, launches.input(1), launches.input(2), d, z, turns});
        launches.launch_units(kernel("find_roots"), passes(usual_steps_to_a_root),
                              {n, d, z, roots, values});
        launches.launch_units(kernel("rank"), passes(1), {n, values, slots, launches.result(0)});
        if (!launches.wants(1)) return;
        launches.launch_units(kernel("fit_weights"), passes(1), {n, d, z, roots, weights});
        launches.launch_units(kernel("make_vectors"), passes(2),
                              {n, rows, slots, d, weights, turns, roots, launches.result(1)});
    }
};

}  // namespace

Eigensystem diagonalise_update(const NDArray& diagonals, const NDArray& z, double threshold) {
    const Results made =
        record(SecularEquation{}, {diagonals, z, Number(threshold).with_dtype(DType::float64)});
    return {made[0], made[1]};
}

}  // namespace frit::array
