#include "nn/windows.hpp"

#include <algorithm>
#include <numeric>

#include "array/algebra.hpp"
#include "array/function.hpp"
#include "array/writes.hpp"
#include "numpy/indexing.hpp"
#include "numpy/reductions.hpp"
#include "support/arithmetic.hpp"

namespace frit::nn {
namespace {

using graph::Layout;
using std::int64_t;

constexpr int64_t largest_setting = int64_t{1} << 30;  // so that products of two cannot overflow

bool all_from(const Dims& numbers, int64_t least, int count) {
    return numbers.size() == count &&
           std::all_of(numbers.begin(), numbers.end(), [&](int64_t number) {
               return number >= least && number <= largest_setting;
           });
}

}  // namespace

/// Position `q` of a phase is at tap `first + t * step` of the window `start + q - t * back`.
struct Windows::Taps {
    int64_t first = 0;
    int64_t step = 1;
    int64_t count = 0;
    int64_t start = 0;
    int64_t back = 0;
};

bool is_valid(const Sliding& sliding, int rank) {
    return all_from(sliding.stride, 1, rank) && all_from(sliding.padding, 0, rank) &&
           all_from(sliding.dilation, 1, rank);
}

NDArray padded(const NDArray& image, const Dims& before, const Dims& after,
               const array::Number& value) {
    Dims shape = image.shape();
    for (int axis = 0; axis < before.size(); ++axis) shape[2 + axis] += before[axis] + after[axis];
    if (shape == image.shape()) return image;
    NDArray result = array::full(image.engine(), shape, value, image.dtype());
    NDArray inside = result;
    for (int axis = 0; axis < before.size(); ++axis) {
        inside = array::slice_along(inside, 2 + axis,
                                    {before[axis], before[axis] + image.shape()[2 + axis]});
    }
    array::assign(inside, image);
    return result;
}

Windows::Windows(const char* name, const Dims& image_shape, Dims kernel, Sliding sliding)
    : image_shape_(image_shape), kernel_(std::move(kernel)), sliding_(std::move(sliding)) {
    const int rank = image_shape.size() - 2;
    const auto refuse = [&](const char* why) {
        return ValueError(
            text("{}: an input of shape {} with the kernel {}, stride {}, padding {} and dilation "
                 "{}: {}",
                 name, to_text(image_shape), to_text(kernel_), to_text(sliding_.stride),
                 to_text(sliding_.padding), to_text(sliding_.dilation), why));
    };
    array::check_shape(image_shape, DType::bool_);
    if (rank < 1 || !all_from(kernel_, 1, rank) || !is_valid(sliding_, rank)) {
        throw refuse("each needs a positive number for each spatial axis; a padding may be 0");
    }
    for (int axis = 0; axis < rank; ++axis) {
        const int64_t stride = sliding_.stride[axis];
        const int64_t slack = extent(axis) + 2 * padding()[axis] - reach(axis) +
                              (sliding_.ceil_mode ? stride - 1 : 0);
        if (slack < 0 || extent(axis) == 0) throw refuse("the kernel does not fit");
        const int64_t last = slack / stride;
        const bool starts_outside =
            sliding_.ceil_mode && last * stride >= extent(axis) + padding()[axis];
        output_.push_back(starts_outside ? last : last + 1);
    }
}

// How far the last window reaches past the image.
int64_t Windows::after(int axis) const {
    const int64_t end = (output_[axis] - 1) * sliding_.stride[axis] + reach(axis) - padding()[axis];
    return std::max<int64_t>(end - extent(axis), 0);
}

bool Windows::leave_image() const {
    for (int axis = 0; axis < spatial_rank(); ++axis) {
        if (padding()[axis] > 0 || after(axis) > 0) return true;
    }
    return false;
}

bool Windows::tile_image() const {
    for (int axis = 0; axis < spatial_rank(); ++axis) {
        const bool adjacent = output_[axis] == 1 || sliding_.stride[axis] == kernel_[axis];
        if (!adjacent || reach(axis) != kernel_[axis] || padding()[axis] != 0 ||
            output_[axis] * kernel_[axis] != extent(axis)) {
            return false;
        }
    }
    return true;
}

NDArray Windows::image_of(const NDArray& windows) const {
    Dims shape = output_shape(image_shape_[1]);
    Dims order{0, 1};
    for (int axis = 0; axis < spatial_rank(); ++axis) {
        shape.push_back(kernel_[axis]);
        order.push_back(2 + axis);
        order.push_back(2 + spatial_rank() + axis);
    }
    return array::reshape(
        array::c_copy(array::transpose(array::broadcast_to(windows, shape), order)), image_shape_);
}

Dims Windows::output_shape(int64_t channels) const {
    Dims shape{image_shape_[0], channels};
    for (const int64_t count : output_) shape.push_back(count);
    return shape;
}

NDArray Windows::of(const NDArray& image, const array::Number& outside) const {
    Dims ends;
    for (int axis = 0; axis < spatial_rank(); ++axis) ends.push_back(after(axis));
    const NDArray source = array::saved(padded(image, padding(), ends, outside));
    Layout layout = source.layout();
    for (int axis = 0; axis < spatial_rank(); ++axis) {
        layout.shape.push_back(kernel_[axis]);
        layout.strides.push_back(layout.strides[2 + axis] * sliding_.dilation[axis]);
        layout.shape[2 + axis] = output_[axis];
        layout.strides[2 + axis] *= sliding_.stride[axis];
    }
    return source.view(std::move(layout));
}

Windows::Taps Windows::taps_at(int axis, int64_t remainder) const {
    const int64_t stride = sliding_.stride[axis];
    const int64_t dilation = sliding_.dilation[axis];
    const int64_t step = stride / std::gcd(stride, dilation);
    for (int64_t first = 0; first < std::min(step, kernel_[axis]); ++first) {
        const int64_t corner = remainder + padding()[axis] - first * dilation;
        if (corner % stride != 0) continue;
        return {first, step, divide_up(kernel_[axis] - first, step), corner / stride,
                step * dilation / stride};
    }
    return {};
}

NDArray Windows::spread(const std::vector<NDArray>& outputs, DType dtype,
                        const std::function<NDArray(const Phase&)>& sum,
                        array::Padding padding) const {
    const int rank = spatial_rank();
    Dims before;
    Dims beyond;
    Dims phases;
    for (int axis = 0; axis < rank; ++axis) {
        const int64_t stride = sliding_.stride[axis];
        before.push_back(std::max<int64_t>(reach(axis) - 1 - sliding_.padding[axis], 0) / stride);
        beyond.push_back(std::max<int64_t>(
            (extent(axis) - 1 + sliding_.padding[axis]) / stride + 1 - outputs[0].shape()[2 + axis],
            0));
        phases.push_back(std::min(stride, extent(axis)));
    }
    if (before == Dims::filled(rank, 0) && beyond == before) padding = array::Padding::none;
    std::vector<NDArray> sources;
    sources.reserve(outputs.size());
    for (const NDArray& output : outputs) {
        // Adding 0 turns the output's own -0 into 0, as part of the copy.
        sources.push_back(padding == array::Padding::none
                              ? padded(output, before, beyond, 0)
                              : padded(output + 0.0, before, beyond, -0.0));
    }

    NDArray image = array::full(outputs[0].engine(), image_shape_, 0, dtype);
    for (int64_t number = 0; number < phases.product(); ++number) {
        NDArray positions = image;
        std::vector<Taps> taps;
        for (int64_t axis = 0, rest = number; axis < rank;
             rest /= phases[static_cast<int>(axis++)]) {
            const auto at = static_cast<int>(axis);
            positions =
                array::slice_along(positions, 2 + at, {rest % phases[at], {}, sliding_.stride[at]});
            taps.push_back(taps_at(at, rest % phases[at]));
        }
        if (std::any_of(taps.begin(), taps.end(), [](const Taps& each) { return each.count == 0; }))
            continue;
        Phase phase{.taps_of = [&](const NDArray& by_tap) {
            NDArray part = by_tap;
            for (int axis = 0; axis < rank; ++axis) {
                part = array::slice_along(part, part.rank() - rank + axis,
                                          {taps[axis].first, {}, taps[axis].step});
            }
            return part;
        }};
        phase.padding = padding;
        for (const NDArray& source : sources) {
            Layout layout = source.layout();
            for (int axis = 0; axis < rank; ++axis) {
                const int64_t stride = layout.strides[2 + axis];
                layout.offset += (before[axis] + taps[axis].start) * stride;
                layout.shape[2 + axis] = positions.shape()[2 + axis];
                layout.shape.push_back(taps[axis].count);
                layout.strides.push_back(-taps[axis].back * stride);
            }
            phase.outputs.push_back(source.view(std::move(layout)));
        }
        array::assign(positions, array::reshape(sum(phase), positions.shape()));
    }
    return image;
}

}  // namespace frit::nn
