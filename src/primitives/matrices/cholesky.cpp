#include "primitives/matrices/stacks.hpp"

namespace frit::array {
namespace {

constexpr std::string_view cholesky_source =
#include "primitives/matrices/stacks.cl.inc"

#include "primitives/matrices/cholesky.cl.inc"
    ;

struct Cholesky {
    static constexpr Traits traits{"cholesky"};

    static Specs results(std::span<const Spec> inputs) {
        return {inputs[0], Stack(inputs[0]).mask()};
    }

    static void launch(Launches& launches) {
        const Stack stack(launches.input(0));
        launches.launch_units(
            {cholesky_source, stack.preamble(launches), "cholesky"}, stack.amount(launches, 1),
            {stack.count(), launches.input(0), launches.result(0), launches.result(1)});
    }

    // A change dA moves the factor L by L lower_halves(L⁻¹ dA L⁻ᵀ).
    static Gradient gradient(std::span<const Input> /*inputs*/, const Results& results) {
        return {[factor = saved(results[0])](GradientFlow& flow) {
            const NDArray inverse = invert_each(factor)[0];
            const NDArray inner = lower_halves(each_times(adjoint(factor), *flow.gradient_of(0)));
            flow.give(0, folded_down(each_times(adjoint(inverse), each_times(inner, inverse))));
        }};
    }
};

}  // namespace

Results cholesky_of_each(const NDArray& matrices) { return record(Cholesky{}, {matrices}); }

}  // namespace frit::array
