#pragma once

#include <span>

#include "scipy/filters.hpp"

// Interpolation by B-splines, with the rules of `scipy.ndimage`.
namespace frit::array {

struct Spline {
    /// SciPy's modes. Those named `grid` interpolate across the edge, as if the samples went on.
    enum class Mode : std::uint8_t {
        reflect,
        mirror,
        nearest,
        grid_wrap,
        grid_constant,
        wrap,
        constant,
    };

    int order;  ///< from 0 to 5
    Mode mode;
    double outside = 0;
};

/// Along one axis, the coefficients of the spline that passes through the samples.
NDArray spline_coefficients(const NDArray& samples, int axis, const Spline& spline, DType result);

/// The spline's values at these coordinates, one real array for each axis, which broadcast. Along
/// an axis that is not among `axes`, they are indices within the image. Unless `prefilters`, the
/// image holds coefficients already.
NDArray spline_at(const NDArray& image, std::span<const NDArray> coordinates, Axes axes,
                  const Spline& spline, bool prefilters, DType result);

}  // namespace frit::array
