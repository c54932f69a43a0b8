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
};

}  // namespace

Results solve_small(const NDArray& matrices, const NDArray& sides) {
    return record(Solve{}, {matrices, sides});
}

Results invert_small(const NDArray& matrices) { return record(Solve{}, {matrices}); }

Results determinant_of_small(const NDArray& matrices, bool as_logarithm) {
    return record(Determinant{as_logarithm}, {matrices});
}

}  // namespace frit::array
