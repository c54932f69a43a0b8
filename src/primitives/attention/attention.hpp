#pragma once

#include <array>
#include <optional>

#include "array/core/ndarray.hpp"

// Attention that never stores its matrix of scores.
namespace frit::array {

inline constexpr std::int64_t largest_fused_head = 256;

/// The arrays have one dtype of real floats, and the axes batch, head, position and feature.
/// Several heads of queries may share one of keys and values.
struct FusedAttention {
    NDArray queries;
    NDArray keys;
    NDArray values;
    std::optional<NDArray> bias;  ///< added to the scores, against which it broadcasts
    double scale;
    bool is_causal;  ///< a query then sees the keys up to its own number
    double dropout;
    NDArray key;  ///< the uint64 from which dropout draws
};

/// Whether the shapes and dtypes are such, and suit the kernels.
bool can_fuse(const FusedAttention& how);
/// Whether those kernels are any use for so few queries, which leave most of their lanes idle.
bool has_enough_queries(const FusedAttention& how);

struct FusedResult {
    NDArray values;       ///< zeros for a query that sees no key
    NDArray normalisers;  ///< what the gradients need of each query's softmax
};

/// This has no gradient on the tape.
FusedResult attend_fused(const FusedAttention& how);
/// Those of the queries, the keys and the values.
std::array<NDArray, 3> attention_gradients(const FusedAttention& how, const FusedResult& result,
                                           const NDArray& gradient);

}  // namespace frit::array
