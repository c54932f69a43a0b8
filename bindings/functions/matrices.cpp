#include "array/algebra.hpp"
#include "array/elementwise.hpp"
#include "array/function.hpp"
#include "array/host.hpp"
#include "engine/engine.hpp"
#include "functions.hpp"
#include "linalg/large.hpp"
#include "linalg/linalg.hpp"
#include "numpy/reductions.hpp"
#include "placement/device_call.hpp"
#include "placement/lapack.hpp"
#include "placement/ledger.hpp"
#include "primitives/blocks/blocks.hpp"

namespace frit::python {
namespace {

// The front has checked the shapes and chosen the dtype.
NDArray to_stack(nb::handle given) {
    NDArray stack = to_array(given);
    if (stack.size() == 0 || !stack.engine().target().has_float64) throw Unsupported();
    return stack;
}

}  // namespace

void bind_matrices(const Functions& define) {
    const auto plain = [&](const char* name, std::vector<NDArray> (*function)(const NDArray&)) {
        define.function(name, "a",
                        [=](const Arguments& a) { return wrap_all(function(to_stack(a[0]))); });
    };
    const auto with_choice = [&](const char* name,
                                 std::vector<NDArray> (*function)(const NDArray&, bool)) {
        define.function(name, "a, choice", [=](const Arguments& a) {
            return wrap_all(function(to_stack(a[0]), is_true(a[1])));
        });
    };
    plain("_inv", array::invert_each);
    plain("_cholesky", array::cholesky_of_each);
    plain("_lu", array::lu_of_each);
    plain("_svdvals", array::singular_values);
    with_choice("_det", array::determinant_of_each);
    with_choice("_qr", array::qr_of_each);
    with_choice("_svd", array::singular_decomposition);
    define.function("_eigh", "a, wants_signs", [](const Arguments& a) {
        const NDArray stack = to_stack(a[0]);
        const bool keeps_signs = is_true(a[1]) && DeviceCall::residence() == Residence::automatic &&
                                 !array::is_taped(stack) &&
                                 stack.shape().back() >= array::least_order_for_lapacks_signs;
        const auto lapack = keeps_signs ? numpys_eigh() : std::nullopt;
        if (!lapack) return wrap_all(array::eigh_of_each(stack));
        const std::vector<NDArray> results = array::eigh_with_lapacks_signs(stack, *lapack);
        array::compute(results);
        if (array::read_integer(array::any(results.back(), {})) != 0)
            Ledger::own().has_repeated_eigh = true;
        return wrap_all(results);
    });
    define.function("_solve", "a, b", [](const Arguments& a) {
        return wrap_all(array::solve_each(to_stack(a[0]), to_stack(a[1])));
    });
    define.function("_solve_triangular", "a, b, lower, unit", [](const Arguments& a) {
        return wrap(array::solve_each_triangle(to_stack(a[0]), to_stack(a[1]), is_true(a[2]),
                                               is_true(a[3])));
    });
    define.function("_order_of_rows", "pivots", [](const Arguments& a) {
        const NDArray pivots = to_array(a[0]);
        return wrap(array::order_after(pivots, pivots.shape()[1]));
    });
    define.function("_lstsq", "a, b, cutoff", [](const Arguments& a) {
        return wrap_all(
            array::least_squares(to_stack(a[0]), to_stack(a[1]), to_number(a[2]).real()));
    });
    define.function("_pinv", "a, cutoff", [](const Arguments& a) {
        return wrap_all(array::pseudo_inverse(to_stack(a[0]), to_number(a[1]).real()));
    });
}

}  // namespace frit::python
