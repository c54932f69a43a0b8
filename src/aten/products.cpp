#include "numpy/products.hpp"

#include <cmath>

#include "array/host.hpp"
#include "aten/promotion.hpp"
#include "aten/random.hpp"
#include "primitives/attention/attention.hpp"

namespace frit::aten {
namespace {

/// The arguments at `place` and after it have these ranks.
NDArray product_at(const Arguments& a, std::size_t place, int first_rank, int second_rank) {
    const NDArray first = a.tensor(place);
    const NDArray second = a.tensor(place + 1);
    require(first.rank() == first_rank && second.rank() == second_rank &&
            first.dtype() == second.dtype() && first.dtype() != DType::bool_ &&
            (first_rank < 3 || first.shape()[0] == second.shape()[0]));
    return matmul(first, second);
}

// With a `beta` of zero, not even a NaN of the first argument counts.
Results added_to(const Arguments& a, const NDArray& product) {
    const DType wide = graph::widened(product.dtype());
    require(dtype_of(a[0]) == product.dtype() &&
            broadcasts_to(a.tensor(0).shape(), product.shape()));
    require(a.number(4).real() != 0 || a.number(4).imaginary() != 0);
    const NDArray terms = scaled(as_dtype(product, wide), a.number(4));
    const Number beta = a.number(3);
    const bool is_left_out = beta.real() == 0 && beta.imaginary() == 0;
    return as_dtype(is_left_out ? terms : terms + scaled(a.tensor(0, wide), beta), product.dtype());
}

/// The queries, keys and values are at `first` and the mask after them.
FusedAttention attention_at(const Arguments& a, std::size_t first, std::size_t dropout_place,
                            std::size_t scale_place, std::uint64_t key) {
    const NDArray queries = a.tensor(first);
    const double usual = 1 / std::sqrt(static_cast<double>(queries.shape().back()));
    return {queries,
            a.tensor(first + 1),
            a.tensor(first + 2),
            a.has(first + 3) ? std::optional(a.tensor(first + 3)) : std::nullopt,
            a.real(scale_place, usual),
            a.flag(dropout_place + 1),
            a.real(dropout_place),
            full(queries.engine(), {}, key, DType::uint64)};
}

Results attend(const Arguments& a) {
    const FusedAttention how = attention_at(a, 0, 4, 7, a.real(4) > 0 ? next_key() : 0);
    const auto [values, normalisers] = attend_fused(how);
    // As in `cat`: only this small plan then depends on the length of a growing cache.
    if (how.queries.shape()[2] == 1) compute(std::array{values});
    const auto seed =
        how.dropout > 0 ? std::optional(as_dtype(how.key, DType::int64)) : std::nullopt;
    Results results{values, normalisers, {}, {}, {}, {}, seed, {}, {}};
    results.all[4] = {Number(how.queries.shape()[2])};
    results.all[5] = {Number(how.keys.shape()[2])};
    return results;
}

Results gradients_of_attention(const Arguments& a) {
    FusedAttention how = attention_at(a, 1, 12, 16, 0);
    if (a.has(14)) how.key = a.tensor(14, DType::uint64);
    const auto [queries, keys, values] =
        attention_gradients(how, {a.tensor(6), a.tensor(7)}, a.tensor(0));
    return {queries, keys, values, std::nullopt};
}

}  // namespace

void add_products(Operators& all) {
    using A = const Arguments&;
    all.push_back({"mm", [](A a) -> Results { return product_at(a, 0, 2, 2); }});
    all.push_back({"bmm", [](A a) -> Results { return product_at(a, 0, 3, 3); }});
    all.push_back({"mv", [](A a) -> Results { return product_at(a, 0, 2, 1); }});
    all.push_back({"dot", [](A a) -> Results { return product_at(a, 0, 1, 1); }});
    all.push_back({"addmm", [](A a) { return added_to(a, product_at(a, 1, 2, 2)); }});
    all.push_back({"baddbmm", [](A a) { return added_to(a, product_at(a, 1, 3, 3)); }});
    all.push_back({"addmv", [](A a) { return added_to(a, product_at(a, 1, 2, 1)); }});
    all.push_back({"_scaled_dot_product_fused_attention_overrideable", attend});
    all.push_back(
        {"_scaled_dot_product_fused_attention_overrideable_backward", gradients_of_attention});
}

}  // namespace frit::aten
