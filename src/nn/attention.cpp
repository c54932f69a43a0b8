#include "nn/attention.hpp"

#include <cmath>

#include "array/algebra.hpp"
#include "nn/activations.hpp"
#include "nn/layers.hpp"
#include "numpy/products.hpp"

namespace frit::nn {

using namespace array;  // NOLINT(google-build-using-namespace): for its operators

Attended attend(const NDArray& query, const NDArray& key, const NDArray& value,
                const Attention& how, RandomStream& stream) {
    require_floats("attention", query);
    if (std::min({query.rank(), key.rank(), value.rank()}) < 2 ||
        query.shape().back() != key.shape().back() ||
        key.shape()[key.rank() - 2] != value.shape()[value.rank() - 2]) {
        throw ValueError(text("attention: a query {}, key {} and value {} do not suit each other",
                              to_text(query.shape()), to_text(key.shape()),
                              to_text(value.shape())));
    }
    const double scale =
        how.scale.value_or(1 / std::sqrt(static_cast<double>(query.shape().back())));
    NDArray scores = matmul(query, swap_axes(key, -1, -2)) * scale;
    for (const NDArray& given : how.masks) {
        if (!broadcasts_to(given.shape(), scores.shape())) {
            throw ValueError(text("attention: a mask of shape {} for scores of shape {}",
                                  to_text(given.shape()), to_text(scores.shape())));
        }
        if (given.dtype() != DType::bool_)
            require_floats("attention: a mask that is not bool", given);
        scores = given.dtype() == DType::bool_ ? where(given, scores, -HUGE_VAL)
                                               : scores + as_dtype(given, scores.dtype());
    }
    if (how.is_causal) {
        const NDArray rows = expand_dims(count_to(scores, scores.shape()[scores.rank() - 2]), {1});
        scores = where(rows >= count_to(scores, scores.shape().back()), scores, -HUGE_VAL);
    }
    const NDArray weights = dropout(softmax(scores, -1, !how.masks.empty()), how.dropout, stream);
    return {matmul(weights, value), weights};
}

Attended attend_by_heads(const NDArray& query, const NDArray& key, const NDArray& value,
                         std::int64_t heads, const Attention& how, RandomStream& stream) {
    const auto split = [&](const NDArray& x) {
        if (x.rank() != 3 || x.shape()[0] != query.shape()[0] || heads < 1 ||
            x.shape()[2] % heads != 0) {
            throw ValueError(text("attention: {} does not suit a query {} in {} heads",
                                  to_text(x.shape()), to_text(query.shape()), heads));
        }
        return swap_axes(reshape(x, {x.shape()[0], x.shape()[1], heads, x.shape()[2] / heads}), 1,
                         2);
    };
    const NDArray queries = split(query);
    const Attended parts = attend(queries, split(key), split(value), how, stream);
    return {reshape(swap_axes(parts.values, 1, 2),
                    {query.shape()[0], query.shape()[1], value.shape()[2]}),
            parts.weights};
}

}  // namespace frit::nn
