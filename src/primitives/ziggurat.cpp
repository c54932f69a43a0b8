#include "primitives/ziggurat.hpp"

#include <algorithm>
#include <cmath>

#include "support/hash.hpp"

namespace frit::array {
namespace {

constexpr std::int64_t magnitudes = std::int64_t{1} << 52;
constexpr int tail_probes = 256;

// Each round of Newton's method doubles the number of right bits.
constexpr Pcg64::Wide inverse_factor = [] {
    Pcg64::Wide inverse = 1;
    for (int round = 0; round < 7; ++round) inverse *= 2 - Pcg64::factor * inverse;
    return inverse;
}();

// A stream whose first output has this layer and magnitude, and whose second gives this share. A
// state below 2^64 is its own output, and the increment is free to lead from one to the other.
Pcg64 stream_giving(std::size_t layer, std::int64_t magnitude, double share, bool is_negative) {
    const Pcg64::Wide first =
        static_cast<std::uint64_t>(magnitude) << 9 | (is_negative ? 256U : 0U) | layer;
    const Pcg64::Wide second = static_cast<std::uint64_t>(share * 0x1p53) << 11 | (~first & 1);
    const Pcg64::Wide increment = second - first * Pcg64::factor;
    return {(first - increment) * inverse_factor, increment};
}

bool takes_outputs(const Ziggurat::Oracle& oracle, Pcg64 stream, int outputs) {
    Pcg64 expected = stream;
    expected.skip(stream.jump_of(outputs));
    oracle(stream);
    return stream.state == expected.state;
}

// The least magnitude that is not kept at once. The search widens from the guess, and then halves.
std::int64_t find_limit(const Ziggurat::Oracle& oracle, std::size_t layer, std::int64_t guess) {
    std::int64_t kept = -1;
    std::int64_t limit = magnitudes;
    for (std::int64_t reach = 1; kept + 1 < limit; reach = std::min(2 * reach, magnitudes)) {
        if (guess <= kept || guess >= limit) guess = kept + (limit - kept) / 2;
        const bool is_kept = takes_outputs(oracle, stream_giving(layer, guess, 0, false), 1);
        (is_kept ? kept : limit) = guess;
        guess += is_kept ? reach : -reach;
    }
    return limit;
}

double bell_curve(double x) { return std::exp(-0.5 * x * x); }

}  // namespace

std::optional<Ziggurat> Ziggurat::measure(const Oracle& oracle) {
    Ziggurat found;
    for (std::size_t layer = 0; layer < layers; ++layer) {
        Pcg64 stream = stream_giving(layer, 1, 0, true);
        found.width(layer) = -oracle(stream);
        const bool is_plausible = found.width(layer) > 0 && found.width(layer) < 0x1p-49;
        if (!is_plausible) return std::nullopt;
        found.height(layer) = layer == 0 ? 1 : bell_curve(found.width(layer) * 0x1p52);
    }
    for (std::size_t layer = 0; layer < layers; ++layer) {
        // A limit is where the layer above ends, and layer 1 is the top.
        const double above = layer == 1 ? 0 : found.width((layer + layers - 1) % layers);
        const double guess = std::min(above / found.width(layer), 1.0) * 0x1p52;
        found.limit(layer) =
            static_cast<double>(find_limit(oracle, layer, static_cast<std::int64_t>(guess)));
        if (layer > 0 && !found.agrees_on_curve(oracle, layer)) return std::nullopt;
    }
    return found.agrees_on_tail(oracle) ? std::optional(found) : std::nullopt;
}

// The heights are computed, and may differ from NumPy's in their last bits. This shows that NumPy's
// decision turns within a quarter of the margin, near both ends of the layer's edge.
bool Ziggurat::agrees_on_curve(const Oracle& oracle, std::size_t layer) {
    for (const double along : {0.125, 0.875}) {
        const double magnitude = std::floor(std::lerp(limit(layer), 0x1p52, along));
        for (const double above : {-margin / 4, margin / 4}) {
            const double share = (bell_curve(magnitude * width(layer)) + above - height(layer)) /
                                 (height(layer - 1) - height(layer));
            if (std::isnan(share) || share <= 0 || share >= 1) return false;
            const Pcg64 stream =
                stream_giving(layer, static_cast<std::int64_t>(magnitude), share, false);
            if (takes_outputs(oracle, stream, 2) != (above < 0)) return false;
        }
    }
    return true;
}

// This fails if NumPy has another `log1p` than this process, or rounds the formula otherwise.
bool Ziggurat::agrees_on_tail(const Oracle& oracle) const {
    for (int probe = 1; probe <= tail_probes; ++probe) {
        const std::uint64_t bits = scramble(probe);
        Pcg64 own = stream_giving(0, magnitudes - 1 - static_cast<std::int64_t>(bits % 4096),
                                  static_cast<double>(bits >> 11) * 0x1p-53, probe % 2 != 0);
        Pcg64 numpys = own;
        if (tail(own) != oracle(numpys) || own.state != numpys.state) return false;
    }
    return true;
}

// Marsaglia's method. The tail starts where the last layer ends, and bit 17 gives its sign.
double Ziggurat::tail(Pcg64& stream) const {
    const bool is_negative = (stream.next() >> 17 & 1) != 0;
    const double start = tables_[layers - 1] * 0x1p52;
    for (;;) {
        const double beyond = -std::log1p(-stream.next_share()) * (1 / start);
        if (beyond * beyond < -2 * std::log1p(-stream.next_share()))
            return is_negative ? -(start + beyond) : start + beyond;
    }
}

}  // namespace frit::array
