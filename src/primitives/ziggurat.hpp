#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>

#include "primitives/pcg.hpp"

namespace frit::array {

/// The tables of NumPy's normal numbers, as measured from its behaviour.
///
/// An attempt takes one output. Its low 8 bits choose a layer, the next is the sign, and the next
/// 52 are a magnitude. The number is the magnitude times the layer's width, and is kept at once if
/// the magnitude is below the layer's limit. Otherwise layer 0 draws from the tail, and any other
/// layer takes one more output for a height, and keeps the number if that is under the curve.
class Ziggurat {
public:
    static constexpr std::size_t layers = 256;
    /// A comparison with the curve is sure to agree with NumPy's if its sides differ by this much.
    static constexpr double margin = 1e-13;

    /// Draws one of NumPy's standard normal numbers, and advances the stream.
    using Oracle = std::function<double(Pcg64&)>;
    /// Gives nothing if NumPy does not behave as described here.
    static std::optional<Ziggurat> measure(const Oracle& oracle);

    /// The layers' widths, then their limits, and then the curve's heights at their outer ends.
    std::span<const double> tables() const { return tables_; }
    /// The number of the attempt that starts here, and that goes to the tail.
    double tail(Pcg64& stream) const;

private:
    double& width(std::size_t layer) { return tables_[layer]; }
    double& limit(std::size_t layer) { return tables_[layers + layer]; }
    double& height(std::size_t layer) { return tables_[2 * layers + layer]; }

    bool agrees_on_curve(const Oracle& oracle, std::size_t layer);
    bool agrees_on_tail(const Oracle& oracle) const;

    std::array<double, 3 * layers> tables_{};
};

}  // namespace frit::array
