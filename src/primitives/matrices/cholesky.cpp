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
};

}  // namespace

Results cholesky_of_small(const NDArray& matrices) { return record(Cholesky{}, {matrices}); }

}  // namespace frit::array
