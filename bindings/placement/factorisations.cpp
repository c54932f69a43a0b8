#include "placement/factorisations.hpp"

#include <algorithm>

#include "engine/engine.hpp"
#include "engine/registry.hpp"
#include "placement/lapack.hpp"
#include "placement/ledger.hpp"
#include "placement/placement.hpp"
#include "primitives/matrices/matrices.hpp"
#include "support/text.hpp"

namespace frit::python {
namespace {

// In nanoseconds, as measured beside an H100. A GPU takes launches for each few columns, and may
// have little more float64 speed than the host.
constexpr double lapacks_time_for_element = 3;
constexpr double lapacks_time_for_term = 1.0 / 150;
constexpr double gpus_time_for_call = 400'000;
constexpr double gpus_share_of_lapacks_time = 0.5;

struct Effort {
    double eliminations;  ///< that take LAPACK as long
    double gpus_time_for_column;
};

Effort effort_of(std::string_view name) {
    if (name == "linalg.cholesky") return {1.5, 1'500};
    if (name == "linalg.qr") return {8, 11'000};
    if (name.starts_with("linalg.eig")) return {6.5, 23'000};
    return is_among(name, eliminating) ? Effort{1, 6'000} : Effort{8, 70'000};
}

bool is_large_matrix(const graph::Dims& shape) {
    return shape.size() >= 2 &&
           std::max(shape.back(), shape[shape.size() - 2]) > array::largest_small_matrix;
}

// A script must get the signs of eigenvectors and singular vectors that it has always seen.
bool gives_other_signs(const Routine& routine, const Call& call) {
    if (routine.name == "linalg.svd") return !call.argument(2, "compute_uv").is(Py_False);
    if (routine.name != "linalg.eigh") return false;
    const graph::Dims shape = shape_at(call.argument(0, "a"));
    const nb::handle triangle = call.argument(1, "UPLO");
    return shape.empty() || shape.back() < array::least_order_for_lapacks_signs ||
           (triangle && !triangle.equal(nb::str("L"))) || Ledger::own().has_repeated_eigh ||
           !numpys_eigh();
}

double gain_on_gpu(const Effort& effort, const graph::Dims& shape) {
    if (shape.size() < 2) return 0;
    const auto columns = static_cast<double>(std::min(shape.back(), shape[shape.size() - 2]));
    const double on_host = effort.eliminations * static_cast<double>(shape.product()) *
                           (lapacks_time_for_element + columns * lapacks_time_for_term);
    return on_host * (1 - gpus_share_of_lapacks_time) - gpus_time_for_call -
           columns * effort.gpus_time_for_column;
}

}  // namespace

bool has_large_matrices(const Call& call) {
    return std::ranges::any_of(call.values,
                               [](PyObject* each) { return is_large_matrix(shape_at(each)); });
}

bool prefers_lapack(const Routine& routine, const Call& call) {
    if (gives_other_signs(routine, call)) return true;
    if (!has_large_matrices(call)) return false;
    const double gain = gain_on_gpu(effort_of(routine.name), shape_at(call.argument(0, "a")));
    return gain <= 0 || !Ledger::own().pays_for_factorisations(gain) || !device_is_usable() ||
           engine::current_engine().runtime().is_host();
}

}  // namespace frit::python
