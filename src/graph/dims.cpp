#include "graph/dims.hpp"

#include "frit/error.hpp"
#include "support/text.hpp"

namespace frit::graph {

void Dims::make_room() {
    if (size_ == max_rank) throw ValueError(text("an array has at most {} dimensions", max_rank));
    if (many_) return;
    many_ = std::make_unique<Many>();
    std::copy(few_.begin(), few_.end(), many_->begin());
}

std::string to_text(const Dims& dims) {
    std::vector<std::string> parts;
    for (const std::int64_t value : dims) parts.push_back(std::to_string(value));
    return text("({}{})", join(parts, ", "), dims.size() == 1 ? "," : "");
}

Dims select(const Dims& dims, Axes axes) {
    Dims result;
    for (int axis = 0; axis < dims.size(); ++axis) {
        if (contains(axes, axis)) result.push_back(dims[axis]);
    }
    return result;
}

Axes select(Axes axes, Axes among) {
    Axes result = 0;
    for (int axis = 0, left = 0; axis < max_rank && (axes >> axis) != 0; ++axis) {
        if (!contains(among, axis)) continue;
        if (contains(axes, axis)) result |= axis_bit(left);
        ++left;
    }
    return result;
}

Dims permute(const Dims& dims, const Dims& order) {
    Dims result;
    for (const std::int64_t axis : order) result.push_back(dims[static_cast<int>(axis)]);
    return result;
}

}  // namespace frit::graph
