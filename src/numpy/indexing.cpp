#include "numpy/indexing.hpp"

#include <algorithm>

#include "array/algebra.hpp"
#include "array/bounds.hpp"
#include "array/complex.hpp"
#include "array/core/promotion.hpp"
#include "array/storage.hpp"
#include "array/writes.hpp"
#include "numpy/reductions.hpp"
#include "primitives/primitives.hpp"
#include "support/lock.hpp"

namespace frit::array {
namespace {

using std::int64_t;

[[noreturn]] void throw_out_of_bounds(int64_t index, int axis, int64_t extent,
                                      const char* note = "") {
    throw IndexError(
        text("index {} is out of bounds for axis {} with size {}{}", index, axis, extent, note));
}

const IndexArray* mask_in(const Subscript& subscript) {
    const auto* index = std::get_if<IndexArray>(&subscript);
    return index && index->array.dtype() == DType::bool_ ? index : nullptr;
}

int axes_taken(const Subscript& subscript) {
    if (const IndexArray* mask = mask_in(subscript)) return mask->array.rank();
    const auto* index = std::get_if<Index>(&subscript);
    return !index || std::holds_alternative<int64_t>(*index) ||
           std::holds_alternative<Slice>(*index);
}

// Checks that `values` broadcast to `shape`, after dropping any extra leading axes of extent 1.
NDArray fitted(const NDArray& values, const Dims& shape) {
    NDArray result = values;
    while (result.rank() > shape.size() && result.shape()[0] == 1)
        result = element_along(result, 0, 0);
    if (broadcasts_to(result.shape(), shape)) return result;
    throw ValueError(
        text("shape mismatch: value array of shape {} could not be broadcast to indexing "
             "result of shape {}",
             to_text(values.shape()), to_text(shape)));
}

/// A key, split into a view and the arrays that choose along some of its axes.
class Selection {
public:
    Selection(const NDArray& array, Key key);

    /// If the key's only array is a mask, returns that mask with an axis for each axis of the view.
    std::optional<NDArray> only_mask() const;
    const NDArray& view() const { return view_; }
    bool is_whole_mask() const { return only_mask() && choosers_[0].axes == view_.rank(); }
    std::optional<MaskedView> leading_mask() const {
        if (!only_mask() || choosers_[0].axis != 0) return std::nullopt;
        return MaskedView{view_, choosers_[0].index.array};
    }

    /// Checks the indices. If values are to be `written`, they are fitted to the places.
    NDArray places(NDArray* written) const;
    /// The key's only array, if its integers are known to be the places as they stand.
    std::optional<NDArray> plain_places() const;
    /// How many elements the axes after those of the indices have; 1 if rows may overlap.
    int64_t row() const;
    /// NumPy's memory order for the chosen elements, which have this shape.
    Dims order(const Dims& shape) const;

private:
    struct Chooser {
        IndexArray index;
        int axis;  ///< the first, of the view
        int axes;
        int original_axis;
    };

    struct Check {
        NDArray indices;
        int axis;
        int64_t extent;
    };

    void add_array(const IndexArray& index, const NDArray& array, int axis, int original,
                   std::vector<Index>& basic);
    NDArray offsets(const Chooser& chooser, std::vector<Check>& checks) const;
    Axes chosen_axes() const;

    NDArray view_;
    std::vector<Chooser> choosers_;
    int result_axis_ = 0;  ///< where the axes of the indices go
};

Selection::Selection(const NDArray& array, Key key) : view_(array) {
    int taken = 0;
    for (const Subscript& subscript : key) taken += axes_taken(subscript);
    if (taken > array.rank()) {
        throw IndexError(
            text("too many indices for array: array is {}-dimensional, but {} were indexed",
                 array.rank(), taken));
    }
    std::vector<Index> basic;
    int runs = 0;  // of arrays and integers
    bool in_run = false;
    for (int axis = 0, original = 0; const Subscript& subscript : key) {
        const auto* index = std::get_if<Index>(&subscript);
        const bool chooses = !index || std::holds_alternative<int64_t>(*index);
        if (chooses && !in_run) result_axis_ = runs++ == 0 ? axis : 0;
        in_run = chooses;
        if (!index) {
            add_array(std::get<IndexArray>(subscript), array, axis, original, basic);
            axis += choosers_.back().axes;
        } else {
            basic.push_back(*index);
            const int skipped =
                std::holds_alternative<Ellipsis>(*index) ? array.rank() - taken : -1;
            axis += skipped >= 0 ? skipped : !chooses;
            original += std::max(skipped, 0);
        }
        original += axes_taken(subscript);
    }
    view_ = view_at(array, basic);
}

void Selection::add_array(const IndexArray& index, const NDArray& array, int axis, int original,
                          std::vector<Index>& basic) {
    require_same_device(array.engine(), index.array);
    const DType dtype = index.array.dtype();
    if (dtype != DType::bool_ && !graph::is_integer(dtype)) {
        throw IndexError(text("arrays used as indices must be of integer (or boolean) type, not {}",
                              graph::name_of(dtype)));
    }
    if (dtype == DType::bool_ && index.array.rank() == 0) {
        basic.emplace_back(NewAxis{});
        choosers_.push_back({{reshape(index.array, {1})}, axis, 1, original});
        return;
    }
    const int axes = dtype == DType::bool_ ? index.array.rank() : 1;
    for (int i = 0; i < axes && dtype == DType::bool_; ++i) {
        if (index.array.shape()[i] == array.shape()[original + i] || index.array.shape()[i] == 0)
            continue;
        throw IndexError(
            text("boolean index did not match indexed array along axis {}; size of axis "
                 "is {} but size of corresponding boolean axis is {}",
                 original + i, array.shape()[original + i], index.array.shape()[i]));
    }
    basic.insert(basic.end(), axes, Slice{});
    choosers_.push_back({index, axis, axes, original});
}

std::optional<NDArray> Selection::only_mask() const {
    if (choosers_.size() != 1) return std::nullopt;
    const Chooser& only = choosers_[0];
    if (only.index.array.dtype() != DType::bool_ || only.index.array.size() == 0)
        return std::nullopt;
    Dims others;
    for (int axis = 0; axis < view_.rank(); ++axis) {
        if (axis < only.axis || axis >= only.axis + only.axes) others.push_back(axis);
    }
    return expand_dims(only.index.array, others);
}

NDArray Selection::offsets(const Chooser& chooser, std::vector<Check>& checks) const {
    const Axes own = graph::all_axes(chooser.axes) << chooser.axis;
    Layout part = select(view_.layout(), own);
    part.offset = 0;
    const NDArray& given = chooser.index.array;
    if (given.dtype() == DType::bool_) {
        NDArray positions = flat_nonzero(given);
        if (positions.size() == 0) return positions;
        NDArray sum = full(given.engine(), {}, 0, DType::int64);
        int axis = 0;
        for (const NDArray& index : unravel(positions, part.shape))
            sum = sum + index * part.strides[axis++];
        return sum;
    }
    const int64_t extent = part.shape[0];
    const int axis = chooser.original_axis;
    // What is checked must be what is used, though another thread may write to `given` meanwhile.
    const NDArray present = [&] {
        const EngineLock lock;
        return readable(given);
    }();
    const NDArray index = as_dtype(present, DType::int64);
    if (const auto& range = chooser.index.range) {
        if (range->first < -extent) throw_out_of_bounds(range->first, axis, extent);
        if (range->second >= extent) throw_out_of_bounds(range->second, axis, extent);
    } else if (index.size() > 0) {
        checks.push_back({present, axis, extent});
    }
    const bool may_be_negative = !chooser.index.range || chooser.index.range->first < 0;
    const NDArray wrapped = may_be_negative ? where(index < 0, index + extent, index) : index;
    return part.strides[0] == 1 ? wrapped : wrapped * part.strides[0];
}

NDArray Selection::places(NDArray* written) const {
    Dims shape;
    std::vector<NDArray> parts;
    std::vector<Check> checks;
    for (const Chooser& chooser : choosers_) {
        parts.push_back(offsets(chooser, checks));
        if (broadcast_with(shape, parts.back().shape())) continue;
        std::string shapes;
        for (const NDArray& part : parts) shapes += " " + to_text(part.shape());
        throw IndexError(
            "shape mismatch: indexing arrays could not be broadcast together with shapes" + shapes);
    }
    const Layout rest = select(view_.layout(), ~chosen_axes());
    Dims index_axes;
    Dims later_axes;
    for (int i = 0; i < shape.size(); ++i) index_axes.push_back(result_axis_ + i);
    for (int i = result_axis_; i < rest.rank(); ++i) later_axes.push_back(result_axis_ - i - 1);
    // Each operation saved here is a kernel saved where the work is not fused.
    const bool is_by_parts_alone = rest.rank() == 0 && !parts.empty();
    NDArray sum = is_by_parts_alone ? parts[0] + rest.offset
                                    : expand_dims(places_of(view_, rest), index_axes);
    for (const NDArray& part : std::span(parts).subspan(is_by_parts_alone ? 1 : 0))
        sum = sum + expand_dims(part, later_axes);
    if (written) *written = fitted(*written, sum.shape());
    for (const auto& [indices, axis, extent] : checks) {
        const Bounds bounds = Bounds::of(-extent, extent - 1);
        if (!may_be_held_up(view_.engine())) {
            if (const auto bad = first_outside(indices, bounds))
                throw_out_of_bounds(*bad, axis, extent);
            continue;
        }
        if (extent == 0)
            throw IndexError(text("every index is out of bounds for axis {} with size 0", axis));
        check_late(indices, bounds, [axis = axis, extent = extent](int64_t bad) {
            throw_out_of_bounds(bad, axis, extent, found_late);
        });
        // The call goes on meanwhile: a read is clamped, and a write skips negative places.
        if (written) sum = where(any((indices < -extent) | (indices >= extent), {}), -1, sum);
    }
    return sum;
}

std::optional<NDArray> Selection::plain_places() const {
    const Layout& layout = view_.layout();
    if (layout.rank() != 1 || layout.offset != 0 || layout.strides[0] != 1 || choosers_.size() != 1)
        return std::nullopt;
    const EngineLock lock;
    const NDArray index = readable(choosers_[0].index.array);
    const graph::Interval allowed = Bounds::of(0, layout.size() - 1).allowed;
    const bool is_plain =
        graph::is_integer(index.dtype()) && allowed.contains(known_range(index).ends);
    return is_plain ? std::optional(index) : std::nullopt;
}

Axes Selection::chosen_axes() const {
    Axes chosen = 0;
    for (const Chooser& chooser : choosers_)
        chosen |= graph::all_axes(chooser.axes) << chooser.axis;
    return chosen;
}

int64_t Selection::row() const {
    if (view_.layout().may_overlap_itself()) return 1;
    const Dims rest = select(view_.shape(), ~chosen_axes());
    return select(rest, ~graph::all_axes(result_axis_)).product();
}

// The axes of the indices are the slowest, and the others keep the view's memory order. The memory
// order of the indices themselves counts only where each index picks one element.
Dims Selection::order(const Dims& shape) const {
    const Layout rest = select(view_.layout(), ~chosen_axes());
    const int count = shape.size() - rest.rank();
    const Dims index_shape = select(shape, count == 0 ? 0 : graph::all_axes(count) << result_axis_);
    std::vector<Layout> layouts;
    for (const Chooser& chooser : choosers_) {
        const NDArray& given = chooser.index.array;
        if (given.dtype() != DType::bool_ && rest.size() == 1)
            layouts.push_back(broadcast(given.layout(), index_shape));
    }
    Dims order = layouts.empty() ? c_order(count) : memory_order_of(layouts);
    for (int64_t& axis : order) axis += result_axis_;
    for (const int64_t axis : by_falling_strides(rest))
        order.push_back(axis < result_axis_ ? axis : axis + count);
    return order;
}

}  // namespace

NDArray get_items(const NDArray& array, Key key) {
    const Selection selection(array, key);
    if (selection.is_whole_mask()) return compact(selection.view(), *selection.only_mask());
    NDArray items = gather(selection.view(), selection.places(nullptr), selection.row());
    if (items.rank() < 2 || !follows_numpys_order(array)) return std::move(items).as_result();
    return lying_in(selection.order(items.shape()), items);
}

std::optional<MaskedView> leading_mask(const NDArray& array, Key key) {
    return Selection(array, key).leading_mask();
}

void set_items(const NDArray& array, Key key, const NDArray& values) {
    array.require_writeable();
    const Selection selection(array, key);
    NDArray cast = as_dtype(values, array.dtype());
    const std::optional<NDArray> mask = selection.only_mask();
    if (mask && values.size() == 1 && values.rank() <= 1) {
        return assign_where(selection.view(), *mask, reshape(cast, {}));
    }
    if (selection.is_whole_mask() && key.size() == 1 && values.rank() > 1) {
        throw TypeError(
            text("boolean array indexing assignment requires a 0 or 1-dimensional input, "
                 "input has {} dimensions",
                 values.rank()));
    }
    const NDArray places = selection.places(&cast);
    scatter(array, selection.plain_places().value_or(places), cast, std::nullopt, mask.has_value(),
            selection.row());
}

void apply_at(Op op, const NDArray& array, Key key, const Input& operand) {
    array.require_writeable();
    const DType dtype = array.dtype();
    NDArray values = as_array(array.engine(), operand, dtype);
    const Selection selection(array, key);
    const NDArray places = selection.places(&values);
    if (!graph::is_complex(dtype))
        return scatter(array, selection.plain_places().value_or(places), values, op, false,
                       selection.row());
    const NDArray parts = part_view(array, false);
    scatter(parts, 2 * places, real_of(values), op, false, selection.row());
    scatter(parts, 2 * places + 1, imaginary_of(values), op, false, selection.row());
}

std::vector<Subscript> key_along(int axis, const NDArray& indices) {
    std::vector<Subscript> key(axis, Index(Slice{}));
    key.emplace_back(trusted(indices));
    return key;
}

NDArray take(const NDArray& array, const NDArray& indices, int axis) {
    const std::vector<Subscript> key = key_along(axis, indices);
    const Selection selection(array, key);
    return gather(selection.view(), selection.places(nullptr), selection.row()).as_result();
}

NDArray take_along(const NDArray& array, const NDArray& indices, int axis) {
    Layout others = array.layout();
    others.shape[axis] = 1;
    return gather(
        array, places_of(array, others) + as_dtype(indices, DType::int64) * others.strides[axis]);
}

std::vector<NDArray> unravel(const NDArray& positions, const Dims& shape) {
    std::vector<NDArray> indices;
    NDArray rest = positions;
    for (int axis = shape.size() - 1; axis > 0; --axis) {
        const NDArray above = floor_divide(rest, shape[axis]);
        indices.insert(indices.begin(), rest - above * shape[axis]);
        rest = above;
    }
    indices.insert(indices.begin(), rest);
    for (int axis = 0; axis < shape.size(); ++axis)
        state_range(indices[axis], graph::Range::between(0, shape[axis] - 1));
    return indices;
}

std::vector<NDArray> nonzero(const NDArray& array) {
    if (array.rank() == 0) throw ValueError("Calling nonzero on 0d arrays is not allowed");
    return unravel(flat_nonzero(array), array.shape());
}

}  // namespace frit::array
