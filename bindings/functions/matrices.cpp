#include "array/elementwise.hpp"
#include "engine/engine.hpp"
#include "functions.hpp"
#include "numpy/decompositions.hpp"

namespace frit::python {
namespace {

// The front has checked the shapes and chosen the dtype.
NDArray to_stack(nb::handle given) {
    NDArray stack = to_array(given);
    const std::int64_t side = std::max(stack.shape().back(), stack.shape()[stack.rank() - 2]);
    if (stack.size() == 0 || side > array::largest_small_matrix ||
        !stack.engine().target().has_float64) {
        throw Unsupported();
    }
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
    plain("_eigh", array::eigh_of_each);
    plain("_svdvals", array::singular_values);
    with_choice("_det", array::determinant_of_each);
    with_choice("_qr", array::qr_of_each);
    with_choice("_svd", array::singular_decomposition);
    define.function("_solve", "a, b", [](const Arguments& a) {
        return wrap_all(array::solve_each(to_stack(a[0]), to_stack(a[1])));
    });
    define.function("_pinv", "a, cutoff", [](const Arguments& a) {
        return wrap_all(array::pseudo_inverse(to_stack(a[0]), to_number(a[1]).real()));
    });
}

}  // namespace frit::python
