#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "array/core/ndarray.hpp"

// The filters of `scipy.ndimage`. Each extends its image, and then combines shifted views of it.
namespace frit::array {

/// SciPy's `mode` and `cval`: what lies beyond an image's edges.
struct Boundary {
    enum class Mode : std::uint8_t { reflect, mirror, nearest, wrap, constant };

    Mode mode = Mode::reflect;
    double value = 0;
};

/// The index from 0 to `length - 1` that each of these stands for, unless the mode is constant.
NDArray index_within(const NDArray& indices, std::int64_t length, Boundary::Mode mode);

/// The image with that many more elements before and after it on each axis, in C order.
NDArray extended(const NDArray& image, const Dims& before, const Dims& after,
                 const Boundary& boundary);

/// The neighbourhood of an element, with as many axes as the image.
struct Window {
    /// A window along one axis, with the element in its middle.
    static Window along(int axis, int rank, std::vector<double> weights);

    Dims shape;
    Dims centre;                  ///< where the element itself lies in the window
    std::vector<double> weights;  ///< in C order. A footprint has 1 for a neighbour, and else 0
};

/// The dtype that an image is filtered in: float32 where both of these are that small.
DType filtering_dtype(DType image, DType result);

/// The weighted sums over a window that is one line, and over any window. The second leaves out the
/// weights of zero. Both add in SciPy's order, since a result of integers is truncated.
NDArray correlate_line(const NDArray& image, const Window& window, const Boundary& boundary,
                       DType result);
NDArray correlate_window(const NDArray& image, const Window& window, const Boundary& boundary,
                         DType result);
/// The mean over a window of ones.
NDArray mean_filter(const NDArray& image, const Window& window, const Boundary& boundary,
                    DType result);

/// The neighbour of that rank, counted from the least, in a footprint that is not empty.
NDArray rank_filter(const NDArray& image, const Window& footprint, std::int64_t rank,
                    const Boundary& boundary);

/// Erodes or dilates a mask up to `iterations` times, or for 0 until nothing changes. Only the
/// elements where `changeable` is true change. The footprint of a dilation is already mirrored.
NDArray erode_or_dilate(const NDArray& mask, const Window& footprint, bool dilates, bool border,
                        std::int64_t iterations, const std::optional<NDArray>& changeable);

/// Numbers the connected regions of a mask from 1, in the C order of their first elements. The
/// footprint is symmetric, and its extents are 3.
NDArray label_regions(const NDArray& mask, const Window& footprint);

}  // namespace frit::array
