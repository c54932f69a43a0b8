#pragma once

#include <cstdint>

#include "graph/dims.hpp"

namespace frit::graph {

/// A sum of products of two strided factors, seen as a batch of matrix products. Each of the four
/// dimensions of those may be several axes of the domain.
struct Contraction {
    struct Dimension {
        Axes axes = 0;
        std::int64_t size = 1;
    };

    /// `first` and `second` are the factors' strides.
    Contraction(const Dims& domain, Axes summed, const Dims& first, const Dims& second);

    Dimension batch;       ///< along which both factors move
    Dimension rows;        ///< along which only the left factor moves
    Dimension columns;     ///< only the right one; in the result these vary fastest
    Dimension depth;       ///< that is summed over
    bool swapped = false;  ///< the second factor is the left one
};

}  // namespace frit::graph
