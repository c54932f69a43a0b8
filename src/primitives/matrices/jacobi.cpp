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

    // In the basis of the eigenvectors, the diagonal of a change moves the eigenvalues. Each other
    // element turns two eigenvectors towards each other, by its size over their eigenvalues' gap.
    static Gradient gradient(std::span<const Input> inputs, const Results& results) {
        if (graph::is_complex(inputs[0].dtype())) return {.name = "complex arithmetic"};
        return {[values = saved(results[0]), vectors = saved(results[1])](GradientFlow& flow) {
            const NDArray column = count_to(values, values.shape().back());
            const NDArray is_diagonal = equal(along(column, 0, 2), column);
            NDArray inner = full(values.engine(), vectors.shape(), 0, vectors.dtype());
            if (const NDArray* g = flow.gradient_of(1)) {
                const NDArray turns = each_times(adjoint(vectors), *g);
                const NDArray gaps = expand_dims(values, {-2}) - expand_dims(values, {-1});
                inner = where(is_diagonal | equal(turns, 0), inner, turns / gaps);
            }
            if (const NDArray* g = flow.gradient_of(0))
                inner = where(is_diagonal, expand_dims(*g, {-1}), inner);
            flow.give(0, folded_down(each_times(vectors, each_times(inner, adjoint(vectors)))));
        }};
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

Results eigh_of_each(const NDArray& matrices) { return record(Eigh{}, {matrices}); }

Results svd_of_each(const NDArray& matrices) { return record(Svd{}, {matrices}); }

}  // namespace frit::array
