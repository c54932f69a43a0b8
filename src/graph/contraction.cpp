#include "graph/contraction.hpp"

#include <utility>

namespace frit::graph {

Contraction::Contraction(const Dims& domain, Axes summed, const Dims& first, const Dims& second) {
    for (int axis = 0; axis < domain.size(); ++axis) {
        if (domain[axis] == 1) continue;
        Dimension& own = contains(summed, axis) ? depth
                         : second[axis] == 0    ? rows
                         : first[axis] == 0     ? columns
                                                : batch;
        own.axes |= axis_bit(axis);
        own.size *= domain[axis];
    }
    swapped = rows.axes > columns.axes;
    if (swapped) std::swap(rows, columns);
}

}  // namespace frit::graph
