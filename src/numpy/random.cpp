#include "numpy/random.hpp"

#include <cmath>
#include <numbers>

#include "array/algebra.hpp"
#include "array/bounds.hpp"
#include "array/elementwise.hpp"
#include "array/record.hpp"
#include "frit/error.hpp"
#include "numpy/sorting.hpp"
#include "support/hash.hpp"
#include "support/lock.hpp"
#include "support/text.hpp"

namespace frit::array {

NDArray RandomStream::draw_bits(Engine& engine, const Dims& shape) {
    const EngineLock lock;
    const NDArray places = record_iota(engine, shape);
    const std::uint64_t first = std::exchange(drawn_, drawn_ + shape.product());
    return apply("random_bits", {key_, apply("add", {copy_as(places, DType::uint64), first})});
}

NDArray RandomStream::uniform(Engine& engine, const Dims& shape, DType dtype) {
    if (dtype != DType::float32 && dtype != DType::float64) {
        throw TypeError(
            text("random: the dtype must be float32 or float64, not {}", graph::name_of(dtype)));
    }
    const bool single = dtype == DType::float32;
    const int digits = single ? 24 : 53;
    const NDArray top = apply("right_shift", {draw_bits(engine, shape), 64 - digits});
    // Signed integers convert faster.
    const NDArray whole = copy_as(top, single ? DType::int32 : DType::int64);
    return apply("multiply", {copy_as(whole, dtype), std::ldexp(1.0, -digits)});
}

// Box and Muller's transform.
NDArray RandomStream::normal(Engine& engine, const Dims& shape, DType dtype) {
    const NDArray positive = apply("subtract", {1, uniform(engine, shape, dtype)});
    const NDArray radius = apply("sqrt", {apply("multiply", {-2, apply("log", {positive})})});
    const NDArray angle = apply("multiply", {2 * std::numbers::pi, uniform(engine, shape, dtype)});
    return apply("multiply", {radius, apply("cos", {angle})});
}

NDArray RandomStream::integers(Engine& engine, const Dims& shape, const Number& low,
                               const Number& last, DType dtype) {
    if (!graph::is_integer(dtype)) {
        throw TypeError(
            text("integers: the dtype must be an integer, not {}", graph::name_of(dtype)));
    }
    const bool empty = last.integer() < low.integer() && shape.product() > 0;
    if (empty || !low.fits(dtype) || !last.fits(dtype)) {
        throw ValueError(text("integers: {:.0f} to {:.0f} is empty, or out of bounds for {}",
                              low.real(), last.real(), graph::name_of(dtype)));
    }
    // The top 64 bits of the range times 128 random bits, whose bias is below 2^-64.
    const auto range = static_cast<std::uint64_t>(last.integer() - low.integer() + 1);
    NDArray chosen = draw_bits(engine, shape);
    if (range != 0) {  // else it is 2^64
        const NDArray fraction = apply("multiply", {chosen, range});
        const NDArray finer = apply("multiply_high", {draw_bits(engine, shape), range});
        const NDArray carry = apply("less", {apply("add", {fraction, finer}), fraction});
        chosen = apply("add", {apply("multiply_high", {chosen, range}), carry});
    }
    NDArray drawn =
        as_dtype(apply("add", {chosen, static_cast<std::uint64_t>(low.integer())}), dtype);
    state_range(drawn, graph::Range::between(low.integer(), last.integer()));
    return std::move(drawn).as_result();
}

NDArray RandomStream::sample(Distribution distribution, const NDArray& first,
                             const NDArray& second) {
    const EngineLock lock;
    if (first.size() == 0) return first;
    return array::sample(distribution, scramble(key_ + drawn_++), first, second);
}

NDArray RandomStream::permutation(Engine& engine, std::int64_t count) {
    return sort_with_order(draw_bits(engine, {count}), 0).order;
}

// A permutation is the order of random keys. Its first numbers have the least keys, so only those
// below a bound need sorting. That costs a wait, which a short sort does not make up for.
NDArray RandomStream::first_of_permutation(Engine& engine, std::int64_t count,
                                           std::int64_t wanted) {
    constexpr std::int64_t least_count = 1 << 16;
    const std::int64_t expected = 2 * wanted + 64;
    const std::uint64_t first = drawn_;
    const Slice front{.stop = wanted};
    if (count >= least_count && expected < count / 8) {
        const std::uint64_t bound = UINT64_MAX / count * expected;
        // The keys must be gone before the wait, or it would store them.
        const NDArray is_low = draw_bits(engine, {count}) < bound;
        const NDArray places = flat_nonzero(is_low);
        if (places.size() >= wanted) {
            const NDArray keys =
                apply("random_bits", {key_, copy_as(places, DType::uint64) + first});
            return gather(places, slice_along(sort_with_order(keys, 0).order, 0, front));
        }
        drawn_ = first;
    }
    return slice_along(permutation(engine, count), 0, front);
}

}  // namespace frit::array
