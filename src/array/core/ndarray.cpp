#include "array/core/ndarray.hpp"

#include "array/core/tape.hpp"
#include "engine/engine.hpp"
#include "frit/error.hpp"
#include "support/lock.hpp"
#include "support/text.hpp"

namespace frit::array {

NDArray::Cell::Cell(Engine& owner, graph::Handle first)
    : engine(owner),
      engine_owner(owner.weak_from_this().lock()),
      value(std::move(first)),
      bytes(value->bytes()) {}

NDArray::Cell::~Cell() {
    const EngineLock lock;
    value = {};
    origin = {};
}

NDArray::NDArray(Engine& engine, graph::Handle value, Layout layout)
    : cell_(std::make_shared<Cell>(engine, std::move(value))),
      layout_(std::move(layout)),
      dtype_(cell_->value->dtype()) {
    set_inherits_order(!layout_.is_contiguous());
}

NDArray NDArray::view(Layout layout) const {
    const bool hides = origin() && !is_recording();
    NDArray result = hides ? detached() : *this;
    if (hides) result.cell_->hides_origin = origin()->active;
    result.layout_ = std::move(layout);
    if (scalar_) {
        // A scalar never changes, so what looks like a view of it is a copy.
        const EngineLock lock;
        std::shared_ptr<TapeEntry> shared = result.origin();
        result.cell_ = std::make_shared<Cell>(engine(), value());
        result.set_origin(std::move(shared));
        result.scalar_ = false;
        result.writeable_ = true;
    }
    return result;
}

NDArray NDArray::detached() const {
    NDArray result = *this;
    result.cell_ = std::make_shared<Cell>(cell_->aliased ? cell_->aliased : cell_);
    return result;
}

NDArray NDArray::of_cell() const { return {cell_->aliased ? cell_->aliased : cell_, {}, dtype_}; }

NDArray NDArray::with_layout(DType dtype, Layout layout) const {
    return {cell_, std::move(layout), dtype};
}

NDArray NDArray::view_as(DType dtype, Layout layout) const {
    engine().require(dtype);
    NDArray result = view(std::move(layout));
    result.dtype_ = dtype;
    return result;
}

void require_same_device(Engine& engine, const NDArray& array) {
    if (&array.engine() == &engine) return;
    throw ValueError(text("the arrays are on different devices, {} and {}; move one with to_device",
                          engine.runtime().device().name(),
                          array.engine().runtime().device().name()));
}

void NDArray::require_writeable() const {
    if (!writeable_) throw ValueError("assignment destination is read-only");
}

void NDArray::set_writeable(bool writeable) {
    if (writeable && (scalar_ || layout_.may_overlap_itself())) {
        throw ValueError("a scalar, or a view whose elements overlap, cannot be made writeable");
    }
    writeable_ = writeable;
}

NDArray NDArray::as_result() && {
    scalar_ = rank() == 0;
    writeable_ = !scalar_;
    return std::move(*this);
}

}  // namespace frit::array
