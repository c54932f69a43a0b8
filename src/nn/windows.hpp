#pragma once

#include <functional>
#include <vector>

#include "numpy/products.hpp"

// What convolution and pooling share. Images have a batch axis, a channel axis, and then any number
// of spatial ones. No window is ever copied: they are views of the padded image.
namespace frit::nn {

using array::NDArray;
using graph::Dims;

/// One number for each spatial axis, with PyTorch's meanings.
struct Sliding {
    Dims stride;
    Dims padding;
    Dims dilation;
    bool ceil_mode = false;  ///< a last window may reach past the padding
};

/// Whether `sliding` has a number in range for each of `rank` axes.
bool is_valid(const Sliding& sliding, int rank);

class Windows {
public:
    /// `name` is for errors.
    Windows(const char* name, const Dims& image_shape, Dims kernel, Sliding sliding);

    int spatial_rank() const { return kernel_.size(); }
    const Dims& image_shape() const { return image_shape_; }
    const Dims& kernel() const { return kernel_; }
    const Dims& padding() const { return sliding_.padding; }
    /// Whether any window reaches past the image.
    bool leave_image() const;
    /// Whether each position of the image is in exactly one window.
    bool tile_image() const;
    /// If `tile_image` holds, puts `windows` back together as an image. They may be broadcast.
    NDArray image_of(const NDArray& windows) const;
    /// The shape of an output with this many channels.
    Dims output_shape(std::int64_t channels) const;

    /// Returns the windows of `image`, with the axes batch, channel, the output's and the kernel's.
    /// Elements past the image are `outside`. Later writes to the image do not change the windows.
    NDArray of(const NDArray& image, const array::Number& outside) const;

    /// The positions of an image that have the same remainders by the strides, and so are in
    /// windows at the same taps.
    struct Phase {
        /// Views of the outputs given to `spread`, with the axes batch, channel, the positions' and
        /// the taps'.
        std::vector<NDArray> outputs;
        /// Selects this phase's taps from an array whose last axes are the kernel's.
        std::function<NDArray(const NDArray&)> taps_of;
        array::Padding padding = array::Padding::none;  ///< of the outputs
    };

    /// Maps outputs back onto an image of `dtype`, as a gradient does. Each phase of the image is
    /// what `sum` returns for it. An output that does not exist is zero, or is marked as `padding`
    /// says.
    NDArray spread(const std::vector<NDArray>& outputs, DType dtype,
                   const std::function<NDArray(const Phase&)>& sum,
                   array::Padding padding = array::Padding::none) const;

private:
    struct Taps;

    std::int64_t extent(int axis) const { return image_shape_[2 + axis]; }
    std::int64_t reach(int axis) const { return (kernel_[axis] - 1) * sliding_.dilation[axis] + 1; }
    std::int64_t after(int axis) const;
    Taps taps_at(int axis, std::int64_t remainder) const;

    Dims image_shape_;
    Dims kernel_;
    Sliding sliding_;
    Dims output_;
};

/// Pads each spatial axis with `value`, by `before` and `after` elements. If nothing is added, the
/// result is `image` itself.
NDArray padded(const NDArray& image, const Dims& before, const Dims& after,
               const array::Number& value);

}  // namespace frit::nn
