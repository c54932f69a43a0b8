#include "nn/layers.hpp"

#include <cmath>

#include "array/algebra.hpp"
#include "array/bounds.hpp"
#include "nn/activations.hpp"
#include "numpy/indexing.hpp"
#include "numpy/products.hpp"

namespace frit::nn {

using namespace array;  // NOLINT(google-build-using-namespace): for its operators
using std::int64_t;

NDArray linear(const NDArray& x, const NDArray& weight, const std::optional<NDArray>& bias) {
    if (x.rank() == 0 || weight.rank() != 2 || x.shape().back() != weight.shape()[1]) {
        throw ValueError(text("linear: an input of shape {} does not suit a weight of shape {}",
                              to_text(x.shape()), to_text(weight.shape())));
    }
    const NDArray product = matmul(x, swap_axes(weight, 0, 1));
    return bias ? product + broadcast_to(*bias, product.shape()) : product;
}

NDArray embedding(const NDArray& indices, const NDArray& weight, std::optional<int64_t> padding) {
    if (!graph::is_integer(indices.dtype())) {
        throw TypeError(
            text("embedding: indices are integers, not {}", graph::name_of(indices.dtype())));
    }
    if (weight.rank() != 2 || (weight.shape()[0] == 0 && indices.size() > 0)) {
        throw ValueError(text("embedding: the weight has the shape {}", to_text(weight.shape())));
    }
    require_same_device(weight.engine(), indices);
    const int64_t count = weight.shape()[0];
    if (padding && (*padding < -count || *padding >= count)) {
        throw ValueError(
            text("embedding: padding_idx is {}, and there are {} rows", *padding, count));
    }
    const NDArray rows = as_dtype(indices, DType::int64);
    if (const auto bad = first_outside(indices, Bounds::of(0, count - 1)))
        throw IndexError(text("embedding: index {} is out of bounds for {} rows", *bad, count));
    NDArray found = take(weight, rows, 0);
    if (!padding) return found;
    return where(expand_dims(equal(rows, (*padding + count) % count), {-1}), found.detached(),
                 found);
}

NDArray dropout(const NDArray& x, double share, RandomStream& stream) {
    require_floats("dropout", x);
    if (std::isnan(share) || share < 0 || share > 1)
        throw ValueError(text("dropout: p is {}, not in [0, 1]", share));
    if (share == 0) return x;
    const NDArray stays = stream.uniform(x.engine(), x.shape(), DType::float32) >= share;
    return x * stays * (share == 1 ? 0 : 1 / (1 - share));
}

}  // namespace frit::nn
