#pragma once

#include "array/function.hpp"

namespace frit::autograd {

using array::NDArray;
using array::TapeEntry;
using graph::Layout;

/// The gradient of an entry's elements, added up from those of its views.
class GradientSum {
public:
    explicit GradientSum(const TapeEntry& entry) : entry_(entry) {}

    bool is_reached() const { return reached_; }
    /// `gradient` has a shape that `GradientFlow::give` accepts.
    void add(const Layout& view, const NDArray& gradient);
    /// Returns the sum, in the shape of the entry's result.
    NDArray take();

private:
    struct Part {
        Layout view;
        NDArray gradient;
    };

    void add_parts();

    const TapeEntry& entry_;
    bool reached_ = false;
    std::optional<NDArray> whole_;  ///< of any shape: the elements in the order of the cell
    std::vector<Part> parts_;
};

}  // namespace frit::autograd
