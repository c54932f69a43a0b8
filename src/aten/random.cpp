#include "aten/random.hpp"

#include <cmath>

#include "array/bounds.hpp"
#include "aten/promotion.hpp"
#include "engine/engine.hpp"
#include "numpy/folds.hpp"
#include "numpy/random.hpp"
#include "numpy/reductions.hpp"
#include "numpy/sorting.hpp"
#include "support/hash.hpp"
#include "support/lock.hpp"

namespace frit::aten {
namespace {

RandomState default_generator;

RandomStream stream_at(const Arguments& a, std::size_t place) {
    return RandomStream(a.has(place) ? static_cast<std::uint64_t>(a.integer(place)) : next_key());
}

NDArray uniform_like(const NDArray& x, const Arguments& a, std::size_t place) {
    const DType dtype = x.dtype() == DType::float64 ? DType::float64 : DType::float32;
    return stream_at(a, place).uniform(x.engine(), x.shape(), dtype);
}

// No variate is zero, so that a program may divide by it.
NDArray exponential_like(const NDArray& x, const Arguments& a, std::size_t place) {
    const double least = x.dtype() == DType::float64 ? 0x1p-54 : 0x1p-25;
    return -of("log1p", -apply("maximum", {uniform_like(x, a, place), least}));
}

// Rounding may reach the upper end, which the interval lacks.
Results uniform(const Arguments& a) {
    const DType dtype = dtype_of(a[0]);
    const double low = a.real(1);
    const double high = a.real(2);
    require(low <= high && std::isfinite(round_to(dtype, high - low)));
    const NDArray drawn = as_dtype(uniform_like(a.floats(0), a, 3) * (high - low) + low, dtype);
    return where(equal(drawn, high), low, drawn);
}

Results normal(const Arguments& a) {
    const NDArray x = a.floats(0);
    require(a.real(2) >= 0);
    const NDArray drawn = stream_at(a, 3).normal(x.engine(), x.shape(), x.dtype());
    return as_dtype(drawn * a.real(2) + a.real(1), dtype_of(a[0]));
}

Results normal_around(const Arguments& a) {
    const DType dtype = result_type(a.first(2));
    require(graph::is_floating(dtype));
    const NDArray means = a.tensor(0, graph::widened(dtype));
    const NDArray deviations = a.tensor(1, means.dtype());
    Dims shape = means.shape();
    require(broadcast_with(shape, deviations.shape()) && all_within(deviations, {{0, HUGE_VALL}}));
    return as_dtype(
        stream_at(a, 2).normal(means.engine(), shape, means.dtype()) * deviations + means, dtype);
}

Results coin_flips(const Arguments& a, std::size_t chances_place, std::size_t generator_place) {
    const NDArray x = a.tensor(0);
    const NDArray chances = a.floats(chances_place);
    require(all_within(chances, Bounds::of(0, 1)) && broadcasts_to(chances.shape(), x.shape()));
    return as_dtype(uniform_like(x, a, generator_place) < chances, x.dtype());
}

/// From `low` up to the argument at `high_place`, or without that to the last of all the integers
/// that the dtype has.
Results whole_numbers(const Arguments& a, int64_t low, std::optional<std::size_t> high_place,
                      std::size_t generator_place) {
    const NDArray x = a.tensor(0);
    const DType dtype = x.dtype();
    require(!graph::is_complex(dtype) && dtype != DType::uint64);
    const int digits = dtype == DType::float64   ? 53
                       : dtype == DType::float32 ? 24
                       : dtype == DType::float16 ? 11
                                                 : 8;
    const graph::Interval all = graph::is_floating(dtype)
                                    ? graph::Interval{-std::ldexp(1, digits), std::ldexp(1, digits)}
                                    : graph::Range::of(dtype).ends;
    const bool has_end = high_place && a.has(*high_place);
    require(!has_end || low < a.integer(*high_place));
    const int64_t last = has_end ? a.integer(*high_place) - 1 : static_cast<int64_t>(all.most);
    require(all.contains(graph::Range::between(low, last).ends));
    return as_dtype(
        stream_at(a, generator_place).integers(x.engine(), x.shape(), low, last, DType::int64),
        dtype);
}

// The class whose weight over an exponential variate is largest is a fair draw, and the next
// largest are the following draws without replacement.
Results multinomial(const Arguments& a) {
    const NDArray weights = a.floats(0);
    const int64_t count = a.integer(1);
    require(weights.rank() >= 1 && weights.rank() <= 2 && weights.size() > 0 && count > 0 &&
            (a.flag(2) || count <= weights.shape().back()));
    const Over rows{Dims{-1}};
    const NDArray are_valid = all((weights >= 0) & of("isfinite", weights), rows);
    require(read_integer(all(are_valid & any(weights > 0, rows), {})) != 0);
    if (!a.flag(2) && count > 1) {
        const NDArray keys = -(weights / exponential_like(weights, a, 3));
        const int axis = keys.rank() - 1;
        return slice_along(sort_with_order(keys, axis).order, axis, {0, count});
    }
    if (weights.rank() == 1 && count > 1 && weights.engine().supports(DType::float64)) {
        const NDArray ends = accumulate("add", weights, 0, DType::float64);
        const NDArray drawn = stream_at(a, 3).uniform(ends.engine(), {count}, DType::float64);
        return search_sorted(ends, drawn * slice_along(ends, 0, {-1}), true);
    }
    Dims shape = expand_dims(weights, {-2}).shape();
    shape[shape.size() - 2] = count;
    const NDArray repeated = broadcast_to(expand_dims(weights, {-2}), shape);
    return argmax(repeated / exponential_like(repeated, a, 3), rows);
}

Results dropout(const Arguments& a) {
    const NDArray x = a.floats(0);
    const double share = a.has(2) && !a.flag(2) ? 0 : a.real(1);
    require(share >= 0 && share <= 1);
    const NDArray stays =
        RandomStream(next_key()).uniform(x.engine(), x.shape(), DType::float32) >= share;
    return {as_dtype(x * stays * (share == 1 ? 0 : 1 / (1 - share)), dtype_of(a[0])), stays};
}

}  // namespace

RandomState random_state() {
    const EngineLock lock;
    return default_generator;
}

void set_random_state(const RandomState& state) {
    const EngineLock lock;
    default_generator = state;
}

std::uint64_t next_key() {
    const EngineLock lock;
    return scramble(scramble(default_generator.seed) + ++default_generator.keys_drawn);
}

void add_random(Operators& all) {
    using A = const Arguments&;
    all.push_back({"uniform_", uniform});
    all.push_back({"normal_", normal});
    all.push_back({"normal.Tensor_float normal.float_Tensor normal.Tensor_Tensor", normal_around});
    all.push_back({"exponential_", [](A a) -> Results {
                       require(a.real(1) > 0);
                       const NDArray drawn = exponential_like(a.floats(0), a, 2) / a.real(1);
                       const double least = dtype_of(a[0]) == DType::float16 ? 0x1p-24 : 0;
                       return as_dtype(apply("maximum", {drawn, least}), dtype_of(a[0]));
                   }});
    all.push_back({"bernoulli", [](A a) { return coin_flips(a, 0, 1); }});
    all.push_back({"bernoulli_.float bernoulli_.Tensor", [](A a) { return coin_flips(a, 1, 2); }});
    all.push_back({"random_", [](A a) { return whole_numbers(a, 0, std::nullopt, 1); }});
    all.push_back({"random_.to", [](A a) { return whole_numbers(a, 0, 1, 2); }});
    all.push_back({"random_.from", [](A a) { return whole_numbers(a, a.integer(1), 2, 3); }});
    all.push_back({"randperm.generator_out", [](A a) -> Results {
                       const NDArray out = a.tensor(2);
                       require(a.integer(0) >= 0 && graph::is_integer(out.dtype()) &&
                               Number(std::max<int64_t>(a.integer(0) - 1, 0)).fits(out.dtype()));
                       return as_dtype(stream_at(a, 1).permutation(out.engine(), a.integer(0)),
                                       out.dtype());
                   }});
    all.push_back({"multinomial", multinomial});
    all.push_back({"native_dropout", dropout});
    all.push_back({"native_dropout_backward", [](A a) -> Results {
                       return as_dtype(a.floats(0) * a.tensor(1, DType::bool_) * a.real(2),
                                       dtype_of(a[0]));
                   }});
}

}  // namespace frit::aten
