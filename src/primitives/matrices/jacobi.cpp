#include "primitives/matrices/stacks.hpp"

namespace frit::array {
namespace {

constexpr std::string_view jacobi_source =
#include "primitives/matrices/stacks.cl.inc"

#include "primitives/matrices/jacobi.cl.inc"
    ;

constexpr int passes_of_jacobi = 20;

struct Eigh {
    static constexpr Traits traits{"eigh"};

    static Specs results(std::span<const Spec> inputs) {
        const Stack stack(inputs[0]);
        return {stack.reals_with({stack.rows}), inputs[0], stack.mask()};
    }

    static void launch(Launches& launches) {
        const Stack stack(launches.input(0));
        const std::string choices = text("#define WITH_VECTORS {:d}\n", launches.wants(1));
        launches.launch_units(
            {jacobi_source, stack.preamble(launches, choices), "eigh"},
            stack.amount(launches, passes_of_jacobi),
            {stack.count(), launches.input(0), launches.result(0),
             launches.wants(1) ? launches.result(1) : kernels::null_buffer, launches.result(2)});
    }
};

struct Svd {
    static constexpr Traits traits{"linalg.svd"};

    static Specs results(std::span<const Spec> inputs) {
        const Stack stack(inputs[0]);
        return {inputs[0], stack.reals_with({stack.columns}),
                stack.with({stack.columns, stack.columns}), stack.mask()};
    }

    static void launch(Launches& launches) {
        const Stack stack(launches.input(0));
        const bool with_vectors = launches.wants(0) || launches.wants(2);
        const std::string choices =
            text("#define COLUMNS {}\n#define WITH_VECTORS {:d}\n", stack.columns, with_vectors);
        launches.launch_units(
            {jacobi_source, stack.preamble(launches, choices), "svd"},
            stack.amount(launches, passes_of_jacobi),
            {stack.count(), launches.input(0),
             with_vectors ? launches.result(0) : kernels::null_buffer, launches.result(1),
             with_vectors ? launches.result(2) : kernels::null_buffer, launches.result(3)});
    }
};

}  // namespace

Results eigh_of_small(const NDArray& matrices) { return record(Eigh{}, {matrices}); }

Results svd_of_small(const NDArray& matrices) { return record(Svd{}, {matrices}); }

}  // namespace frit::array
