#include "nn/attention.hpp"

#include <cmath>

#include "array/algebra.hpp"
#include "array/function.hpp"
#include "engine/engine.hpp"
#include "nn/activations.hpp"
#include "nn/layers.hpp"
#include "numpy/products.hpp"
#include "primitives/attention/attention.hpp"

namespace frit::nn {

using namespace array;  // NOLINT(google-build-using-namespace): for its operators

namespace {

// The fused kernels compute the scores three times, and so are slower than products while the
// scores fit. On a CPU they gain where they can skip half of a long causal matrix.
bool fusing_pays(const NDArray& query, const NDArray& key, bool is_causal) {
    constexpr std::int64_t most_scores_stored = 1 << 27;
    constexpr std::int64_t fewest_causal_keys = 256;
    Engine& engine = query.engine();
    return query.size() / query.shape()[3] * key.shape()[2] > most_scores_stored ||
           (engine.runtime().is_host() && is_causal && key.shape()[2] >= fewest_causal_keys) ||
           engine.evaluator().fusion() == plan::Fusion::always;
}

// With several masks, or one that needs a gradient, the scores are stored.
std::optional<FusedAttention> as_fused(const NDArray& query, const NDArray& key,
                                       const NDArray& value, const Attention& how, double scale) {
    if (how.needs_weights || how.masks.size() > 1) return std::nullopt;
    FusedAttention fused{query, key, value, std::nullopt, scale, how.is_causal, how.dropout, query};
    for (const NDArray& mask : how.masks) {
        if (is_taped(mask) || (mask.dtype() != DType::bool_ && !graph::is_floating(mask.dtype())))
            return std::nullopt;
        const NDArray zero = full(query.engine(), {}, 0, query.dtype());
        fused.bias = mask.dtype() == DType::bool_ ? where(mask, zero, -HUGE_VAL) : mask;
    }
    if (!can_fuse(fused) || query.shape()[1] != key.shape()[1] || !has_enough_queries(fused))
        return std::nullopt;
    return fusing_pays(query, key, how.is_causal) ? std::optional(fused) : std::nullopt;
}

NDArray attend_on_tape(const FusedAttention& given) {
    Function function("attention", {given.queries, given.keys, given.values});
    FusedAttention how = given;
    for (NDArray* each : {&how.queries, &how.keys, &how.values}) *each = saved(*each);
    if (how.bias) how.bias = saved(*how.bias);
    const auto [values, normalisers] = attend_fused(how);
    const auto rule = [how, result = FusedResult{saved(values), normalisers}](GradientFlow& flow) {
        const std::array gradients = attention_gradients(how, result, flow.gradient());
        for (const int input : {0, 1, 2}) {
            if (flow.wants(input)) flow.give(input, gradients[input]);
        }
    };
    return function.returns(c_copy(values), rule);
}

}  // namespace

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
    if (std::optional<FusedAttention> fused = as_fused(query, key, value, how, scale)) {
        if (how.dropout > 0) fused->key = stream.draw_bits(query.engine(), {});
        return {attend_on_tape(*fused)};
    }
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
