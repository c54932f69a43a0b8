#pragma once

#include <cstdint>
#include <optional>

#include "array/core/ndarray.hpp"
#include "array/core/number.hpp"
#include "os/compiler.hpp"

// NumPy's numbers from its default bit generator, bit for bit. Each chunk of the stream is reached
// by a jump. Where attempts can be rejected, a first launch counts each chunk's numbers, and the
// host waits for those counts. The numbers themselves are lazy.
namespace frit::array {

class Ziggurat;

/// The state of O'Neill's PCG64 (XSL RR 128/64).
struct Pcg64 {
    using Wide = os::Uint128;
    static constexpr Wide factor = Wide{0x2360ed051fc65da4} << 64 | 0x4385df649fccf645;

    /// Any number of steps take a state to `state * factor + addend`.
    struct Jump {
        Wide factor;
        Wide addend;
    };

    Jump jump_of(std::uint64_t outputs) const;
    void skip(const Jump& jump) { state = state * jump.factor + jump.addend; }
    std::uint64_t next();
    /// In [0, 1).
    double next_share() { return static_cast<double>(next() >> 11) * 0x1p-53; }

    Wide state = 0;
    Wide increment = 0;
    /// The high half of an output whose low half has been used. The next draw of 32 bits takes it.
    std::optional<std::uint32_t> spare = {};
};

/// A vector of numbers. The generator ends in the right state if it is set to `near_end`, and NumPy
/// draws the last `left` of them from there.
struct PcgDraw {
    NDArray numbers;
    Pcg64 near_end;
    std::int64_t left;
};

// Each takes a count of at least 8. Those that can give nothing do so very rarely, and NumPy must
// then make the whole draw.

/// `start + scale * u` for `u` in [0, 1); float32 or float64.
PcgDraw pcg_uniform(Engine& engine, const Pcg64& stream, std::int64_t count, double start,
                    double scale, DType dtype);
/// In [low, last], which has at least two integers and fits the dtype.
std::optional<PcgDraw> pcg_integers(Engine& engine, const Pcg64& stream, std::int64_t count,
                                    Number::Integer low, Number::Integer last, DType dtype);
/// `centre + scale * z` for a standard normal `z`; float64.
std::optional<PcgDraw> pcg_normal(Engine& engine, const Pcg64& stream, std::int64_t count,
                                  double centre, double scale, const Ziggurat& ziggurat);

}  // namespace frit::array
