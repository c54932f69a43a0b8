#pragma once

#include <cstdint>

#include "primitives/primitives.hpp"

namespace frit::array {

/// Counter-based random numbers: element `i` of a draw is a function of the key and of its place in
/// the stream alone, so it is the same on any device and however the work is fused.
class RandomStream {
public:
    explicit RandomStream(std::uint64_t key) : key_(key) {}

    /// In [0, 1); float32 or float64.
    NDArray uniform(Engine& engine, const Dims& shape, DType dtype);
    /// Mean 0, deviation 1; float32 or float64.
    NDArray normal(Engine& engine, const Dims& shape, DType dtype);
    /// In [low, last].
    NDArray integers(Engine& engine, const Dims& shape, const Number& low, const Number& last,
                     DType dtype);

    /// The parameters must be valid float64 arrays of the result's shape.
    NDArray sample(Distribution distribution, const NDArray& first, const NDArray& second);
    /// The numbers below `count`, in a random order.
    NDArray permutation(Engine& engine, std::int64_t count);
    /// The first `wanted` numbers that `permutation` would give.
    NDArray first_of_permutation(Engine& engine, std::int64_t count, std::int64_t wanted);

    /// Random uint64s.
    NDArray draw_bits(Engine& engine, const Dims& shape);

private:
    std::uint64_t key_;
    std::uint64_t drawn_ = 0;
};

}  // namespace frit::array
