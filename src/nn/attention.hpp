#pragma once

#include <optional>

#include "numpy/random.hpp"

namespace frit::nn {

using array::NDArray;

struct Attention {
    /// Each broadcasts against the scores. Floats are added, and bools say what may be attended to.
    std::vector<NDArray> masks;
    bool is_causal = false;
    std::optional<double> scale;
    double dropout = 0;
    bool needs_weights = false;
};

struct Attended {
    NDArray values;
    std::optional<NDArray> weights;  ///< there if they are needed
};

/// PyTorch's `scaled_dot_product_attention`. A query with nothing to attend to gives zeros.
Attended attend(const NDArray& query, const NDArray& key, const NDArray& value,
                const Attention& how, array::RandomStream& stream);

/// Runs `attend` on each of `heads` parts of the last axis. The axes are batch, position and
/// feature.
Attended attend_by_heads(const NDArray& query, const NDArray& key, const NDArray& value,
                         std::int64_t heads, const Attention& how, array::RandomStream& stream);

}  // namespace frit::nn
