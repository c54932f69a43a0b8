#include "primitives/matrices/stacks.hpp"

namespace frit::array {
namespace {

constexpr std::string_view elimination_source =
#include "primitives/matrices/stacks.cl.inc"

#include "primitives/matrices/elimination.cl.inc"
    ;

// Without a second input, the right-hand sides are the identity.
struct Solve {
    static constexpr Traits traits{"solve"};

    static Specs results(std::span<const Spec> inputs) {
        return {inputs.back(), Stack(inputs[0]).mask()};
    }

    static void launch(Launches& launches) {
        const Stack stack(launches.input(0));
        const Operand sides = launches.input(launches.input_count() - 1);
        const std::string choices = text("#define COLUMNS {}\n#define INVERTS {:d}\n",
                                         sides.shape.back(), launches.input_count() == 1);
        launches.launch_units(
            {elimination_source, stack.preamble(launches, choices), "solve"},
            stack.amount(launches, 2),
            {stack.count(), launches.input(0), sides, launches.result(0), launches.result(1)});
    }

    static Gradient gradient(std::span<const Input> inputs, const Results& results) {
        return {[matrices = saved(*inputs[0].array()), solution = saved(results[0]),
                 has_sides = inputs.size() > 1](GradientFlow& flow) {
            const NDArray of_sides = solve_each(adjoint(matrices), *flow.gradient_of(0))[0];
            if (flow.wants(0)) flow.give(0, -each_times(of_sides, adjoint(solution)));
            if (has_sides && flow.wants(1)) flow.give(1, of_sides);
        }};
    }
};

struct Determinant {
    static constexpr Traits traits{"determinant"};

    bool as_logarithm;

    Specs results(std::span<const Spec> inputs) const {
        const Stack stack(inputs[0]);
        if (as_logarithm) return {stack.with({}), stack.reals_with({}), stack.mask()};
        return {stack.with({}), stack.mask()};
    }

    void launch(Launches& launches) const {
        const Stack stack(launches.input(0));
        const std::string choices =
            text("#define COLUMNS 0\n#define AS_LOGARITHM {:d}\n", as_logarithm);
        launches.launch_units(
            {elimination_source, stack.preamble(launches, choices), "determinant"},
            stack.amount(launches, 1),
            {stack.count(), launches.input(0), launches.result(0),
             as_logarithm ? launches.result(1) : kernels::null_buffer,
             launches.result(as_logarithm ? 2 : 1)});
    }

    Gradient gradient(std::span<const Input> inputs, const Results& /*results*/) const {
        // The inverse would not give the determinant's own gradient at a singular matrix.
        if (!as_logarithm) return {.name = "linalg.det"};
        if (graph::is_complex(inputs[0].dtype())) return {.name = "complex arithmetic"};
        return {[matrices = saved(*inputs[0].array())](GradientFlow& flow) {
            if (const NDArray* g = flow.gradient_of(1))
                flow.give(0, expand_dims(*g, {-2, -1}) * adjoint(invert_each(matrices)[0]));
        }};
    }
};

}  // namespace

Results solve_each(const NDArray& matrices, const NDArray& sides) {
    return record(Solve{}, {matrices, sides});
}

Results invert_each(const NDArray& matrices) { return record(Solve{}, {matrices}); }

Results determinant_of_each(const NDArray& matrices, bool as_logarithm) {
    return record(Determinant{as_logarithm}, {matrices});
}

}  // namespace frit::array
