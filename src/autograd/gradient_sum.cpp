#include "autograd/gradient_sum.hpp"

#include <algorithm>

#include "array/algebra.hpp"
#include "array/writes.hpp"
#include "numpy/reductions.hpp"
#include "primitives/primitives.hpp"

namespace frit::autograd {
namespace {

using namespace array;  // NOLINT(google-build-using-namespace): for its operators
using std::int64_t;

// With more parts than this, finding the disjoint ones costs more than adding each to zeros.
constexpr std::size_t most_parts_compared = 16;

// Sums over the axes along which the view repeats itself, and puts the rest in the cell's order.
void simplify(Layout& view, NDArray& gradient) {
    const int added = gradient.rank() - view.rank();
    Dims repeated;
    Axes kept = 0;
    for (int axis = 0; axis < gradient.rank(); ++axis) {
        const int own = axis - added;
        if (own >= 0 && view.shape[own] > 1 && view.strides[own] != 0) {
            kept |= graph::axis_bit(own);
        } else if (gradient.shape()[axis] > 1) {
            repeated.push_back(axis);
        }
    }
    if (!repeated.empty()) gradient = array::sum(gradient, {repeated, true});
    view = select(view, kept);
    Layout given = select(gradient.layout(), kept << added);
    for (int axis = 0; axis < view.rank(); ++axis) {
        if (view.strides[axis] > 0) continue;
        reverse_axis(view, axis);
        reverse_axis(given, axis);
    }
    const Dims order = memory_order(view);
    view = permute(view, order);
    gradient = gradient.view(permute(given, order));
}

}  // namespace

void GradientSum::add(const Layout& view, const NDArray& gradient) {
    reached_ = true;
    if (view.size() == 0 || gradient.size() == 0) return;
    Part part{view, gradient};
    part.view.offset -= entry_.first;
    simplify(part.view, part.gradient);
    part.gradient = as_dtype(part.gradient, entry_.dtype);
    if (!part.view.is_contiguous() || part.view.size() != entry_.size) {
        parts_.push_back(std::move(part));
    } else {
        whole_ = whole_ ? *whole_ + reshape(part.gradient, whole_->shape()) : part.gradient;
    }
}

void GradientSum::add_parts() {
    const bool was_zero = !whole_;
    whole_ =
        whole_ ? flatten(c_copy(*whole_)) : full(entry_.engine, {entry_.size}, 0, entry_.dtype);
    for (const Part& part : parts_) {
        const NDArray target = whole_->view(part.view);
        const auto misses = [&](const Part& other) {
            return graph::disjoint(other.view, part.view);
        };
        if (part.view.may_overlap_itself()) {
            scatter(target, places_of(target, part.view), part.gradient, Op("add"));
        } else if (was_zero && parts_.size() <= most_parts_compared &&
                   std::all_of(std::as_const(parts_).data(), &part, misses)) {
            assign(target, part.gradient);
        } else {
            assign(target, target + part.gradient);
        }
    }
    parts_.clear();
}

NDArray GradientSum::take() {
    if (entry_.size == 0) return full(entry_.engine, entry_.layout.shape, 0, entry_.dtype);
    if (!whole_ || !parts_.empty()) add_parts();
    const NDArray all = *std::exchange(whole_, std::nullopt);
    Layout wanted = entry_.layout;
    wanted.offset -= entry_.first;
    if (!all.layout().is_contiguous()) {
        const std::optional<Layout> composed = graph::compose(wanted, all.layout());
        return composed ? all.view(*composed) : c_copy(all).view(wanted);
    }
    wanted.offset += all.layout().offset;
    return all.view(wanted);
}

}  // namespace frit::autograd
