#pragma once

#include "autograd/step.hpp"

namespace frit::autograd {

/// The gradient of a step's elements, added up from those of its views.
class Total {
public:
    explicit Total(const Step& step) : step_(step) {}

    bool is_reached() const { return reached_; }
    /// `gradient` is as for `Flow::give`.
    void add(const Layout& view, const NDArray& gradient);
    /// In the shape of the step's result.
    NDArray take();

private:
    struct Part {
        Layout view;
        NDArray gradient;
    };

    void add_parts();

    const Step& step_;
    bool reached_ = false;
    std::optional<NDArray> whole_;  ///< of any shape: the elements in the order of the cell
    std::vector<Part> parts_;
};

}  // namespace frit::autograd
