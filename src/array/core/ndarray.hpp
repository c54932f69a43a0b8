#pragma once

#include <memory>

#include "array/core/number.hpp"
#include "graph/value.hpp"

namespace frit::engine {
class Engine;
}

namespace frit::array {

using engine::Engine;
using graph::Axes;
using graph::Dims;
using graph::Layout;
using graph::Op;

struct TapeEntry;

/// A strided view of a cell, which points to its current value. A write moves the cell to a new
/// value: every view sees that, and whatever was computed from the old value does not.
/// Functions on arrays take the engine lock themselves.
class NDArray {
public:
    /// The first view of a new cell. Hold the engine lock.
    NDArray(Engine& engine, graph::Handle value, Layout layout);

    Engine& engine() const { return cell_->engine; }
    DType dtype() const { return dtype_; }
    const Layout& layout() const { return layout_; }
    const Dims& shape() const { return layout_.shape; }
    int rank() const { return layout_.rank(); }
    std::int64_t size() const { return layout_.size(); }

    /// Whether it stands for one of NumPy's immutable scalars.
    bool is_scalar() const { return scalar_; }
    bool is_writeable() const { return writeable_; }
    /// Throws NumPy's error if the array is read-only.
    void require_writeable() const;
    /// An identity that all views of one cell share.
    const void* cell() const { return cell_->storage; }
    /// An opaque pointer that a host language, such as Python, keeps for the cell.
    void* holder() const { return cell_->storage->holder; }
    void set_holder(void* holder) const { cell_->storage->holder = holder; }

    /// Whether the cell departs from C order only because an operand did, by NumPy's rules for
    /// results.
    bool inherits_order() const { return cell_->storage->inherits_order; }
    void set_inherits_order(bool inherits) const { cell_->storage->inherits_order = inherits; }

    NDArray view(Layout layout) const;
    /// The same view of the same elements, with no origin. Its views share an origin of their own.
    NDArray detached() const;
    /// A view without axes of the underlying cell, even if this array views an alias of that cell.
    NDArray of_cell() const;
    /// Like `view_as`, but the result is writeable, and keeps its origin even with recording off.
    NDArray with_layout(DType dtype, Layout layout) const;
    /// The same bytes as another dtype. `layout` counts its elements.
    NDArray view_as(DType dtype, Layout layout) const;
    std::int64_t storage_bytes() const { return cell_->bytes; }
    /// Throws if it would allow writes to a view that reaches an element twice.
    void set_writeable(bool writeable);
    /// A result without axes becomes a scalar, as NumPy's do.
    NDArray as_result() &&;

    /// Hold the engine lock for these. A reinterpreted view needs `readable` or `retype` first.
    bool is_reinterpreted() const { return value()->dtype() != dtype_; }
    const graph::Handle& value() const { return cell_->storage->value; }
    graph::Operand operand() const { return {value().get(), layout_}; }
    void move_cell_to(graph::Handle value) const { cell_->storage->value = std::move(value); }

    /// The cell's entry on the tape. It is null unless the elements need gradients, or once did.
    const std::shared_ptr<TapeEntry>& origin() const { return cell_->origin; }
    /// Whether it is a view that was taken, with recording off, of elements that need gradients.
    bool hides_origin() const { return cell_->hides_origin; }
    void set_origin(std::shared_ptr<TapeEntry> origin) const { cell_->origin = std::move(origin); }

private:
    struct Cell;

    NDArray(std::shared_ptr<Cell> cell, Layout layout, DType dtype)
        : cell_(std::move(cell)), layout_(std::move(layout)), dtype_(dtype) {}

    struct Cell {
        Cell(Engine& owner, graph::Handle first);
        explicit Cell(std::shared_ptr<Cell> original)
            : engine(original->engine),
              bytes(original->bytes),
              storage(original.get()),
              aliased(std::move(original)) {}
        Cell(const Cell&) = delete;
        Cell& operator=(const Cell&) = delete;
        ~Cell();

        Engine& engine;
        std::shared_ptr<Engine> engine_owner;  ///< null for an engine that lasts anyway
        graph::Handle value;
        std::int64_t bytes;
        Cell* storage = this;           ///< the cell that holds the value
        std::shared_ptr<Cell> aliased;  ///< keeps `storage` alive, if that is another cell
        std::shared_ptr<TapeEntry> origin;
        void* holder = nullptr;
        bool hides_origin = false;
        bool inherits_order = false;
    };

    std::shared_ptr<Cell> cell_;
    Layout layout_;
    DType dtype_;
    bool scalar_ = false;
    bool writeable_ = true;
};

/// An operand: an array, which must outlive this, or a number.
class Input {
public:
    // NOLINTBEGIN(google-explicit-constructor): operands are written as they are in Python
    Input(const NDArray& array) : array_(&array) {}
    template <std::convertible_to<Number> T>
    Input(const T& number) : number_(number) {}
    // NOLINTEND(google-explicit-constructor)

    /// Null for a number.
    const NDArray* array() const { return array_; }
    const Number& number() const { return number_; }
    /// Whether it is a number without a dtype of its own.
    bool is_weak() const { return !array_ && !number_.own_dtype(); }
    DType dtype() const { return array_ ? array_->dtype() : number_.dtype(); }

private:
    const NDArray* array_ = nullptr;
    Number number_ = 0;
};

/// Throws if `array` is on another device.
void require_same_device(Engine& engine, const NDArray& array);

}  // namespace frit::array
