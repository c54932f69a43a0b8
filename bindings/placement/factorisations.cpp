#include "placement/factorisations.hpp"

#include <algorithm>

#include "engine/engine.hpp"
#include "engine/registry.hpp"
#include "placement/ledger.hpp"
#include "placement/placement.hpp"
#include "primitives/matrices/matrices.hpp"

namespace frit::python {
namespace {

// In nanoseconds, for an elimination. A GPU takes a launch or two for each column, and may have
// little more float64 speed than the host.
constexpr double lapacks_time_for_element = 3;
constexpr double lapacks_time_for_term = 1.0 / 150;
constexpr double gpus_time_for_call = 300'000;
constexpr double gpus_time_for_column = 15'000;
constexpr double gpus_share_of_lapacks_time = 0.5;

bool is_large_matrix(const graph::Dims& shape) {
    return shape.size() >= 2 &&
           std::max(shape.back(), shape[shape.size() - 2]) > array::largest_small_matrix;
}

// Only LAPACK gives eigenvectors and singular vectors the signs that a script has always seen.
bool gives_arbitrary_signs(const Routine& routine, const Call& call) {
    return routine.name == "linalg.eigh" ||
           (routine.name == "linalg.svd" && !call.argument(2, "compute_uv").is(Py_False));
}

double gain_on_gpu(const graph::Dims& shape) {
    if (shape.size() < 2) return 0;
    const auto columns = static_cast<double>(std::min(shape.back(), shape[shape.size() - 2]));
    const double on_host = static_cast<double>(shape.product()) *
                           (lapacks_time_for_element + columns * lapacks_time_for_term);
    return on_host * (1 - gpus_share_of_lapacks_time) - gpus_time_for_call -
           columns * gpus_time_for_column;
}

}  // namespace

bool has_large_matrices(const Call& call) {
    return std::ranges::any_of(call.values,
                               [](PyObject* each) { return is_large_matrix(shape_at(each)); });
}

bool prefers_lapack(const Routine& routine, const Call& call) {
    if (gives_arbitrary_signs(routine, call)) return true;
    if (!has_large_matrices(call)) return false;
    const double gain = gain_on_gpu(shape_at(call.argument(0, "a")));
    return gain <= 0 || !Ledger::own().pays_for_factorisations(gain) || !device_is_usable() ||
           engine::current_engine().runtime().is_host();
}

}  // namespace frit::python
