#include "primitives/matrices/stacks.hpp"

#include "support/arithmetic.hpp"

namespace frit::array {
namespace {

// Unrolled loops keep a matrix in registers, but those of a larger one take seconds to build.
constexpr int largest_unrolled = 4;

}  // namespace

Stack::Stack(const Spec& spec)
    : dtype(spec.dtype),
      leading(select(spec.shape, graph::all_axes(spec.shape.size() - 2))),
      rows(spec.shape[spec.shape.size() - 2]),
      columns(spec.shape.back()) {}

Spec Stack::with(const Dims& extents) const {
    Spec spec{dtype, leading};
    for (const std::int64_t extent : extents) spec.shape.push_back(extent);
    return spec;
}

Spec Stack::reals_with(const Dims& extents) const {
    return {graph::part_of(dtype), with(extents).shape};
}

std::string Stack::preamble(const Launches& launches, const std::string& others) const {
    const bool is_single = graph::part_of(dtype) == DType::float32;
    return text(
        "#define M {}\n#define LARGEST {}\n#define IS_COMPLEX {:d}\n#define LANES {}\n"
        "#define IS_UNROLLED {:d}\n#define N {}\n{}",
        is_single ? "float" : "double", is_single ? "(double)FLT_MAX" : "DBL_MAX",
        graph::is_complex(dtype), launches.lanes_of_doubles(),
        std::max(rows, columns) <= largest_unrolled, rows, others);
}

kernels::Amount Stack::amount(const Launches& launches, int passes) const {
    return {divide_up(count(), std::int64_t{launches.lanes_of_doubles()}),
            4 * passes * rows * columns * std::min(rows, columns), 2 * launches.input(0).bytes()};
}

NDArray adjoint(const NDArray& matrices) {
    const NDArray turned = swap_axes(matrices, -1, -2);
    return graph::is_complex(matrices.dtype()) ? apply("conjugate", {turned}) : turned;
}

bool are_small(const NDArray& matrices) {
    return std::max(matrices.shape().back(), matrices.shape()[matrices.rank() - 2]) <=
           largest_small_matrix;
}

}  // namespace frit::array
