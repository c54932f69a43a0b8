#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "graph/layout.hpp"
#include "graph/op.hpp"
#include "graph/primitive.hpp"
#include "graph/range.hpp"
#include "runtime/pool.hpp"

namespace frit::graph {

class Graph;
class Value;

enum class Kind : std::uint8_t {
    stored,     ///< in a buffer
    constant,   ///< one element, which kernels get as an argument
    iota,       ///< int64 elements that equal their places; never stored
    map,        ///< an elementwise operation on inputs of its own shape
    reduce,     ///< an operation folded over some axes of its input
    update,     ///< its first input's value, with the viewed part replaced by its second input
    primitive,  ///< the first result of a `Primitive`
    sibling,    ///< a further result of the primitive that is its input
    lost,       ///< overwritten by a plan that then failed
};

constexpr bool is_pending(Kind kind) {
    return kind == Kind::map || kind == Kind::reduce || kind == Kind::update ||
           kind == Kind::primitive || kind == Kind::sibling;
}

/// Throws the error for an operation that needs the elements of a lost value.
[[noreturn]] void throw_lost();

/// Whether kernels have computed a pending value without storing it.
enum class History : std::uint8_t {
    fresh,
    computed,
    computed_on_older,  ///< and part of its recipe had been computed before that
};

/// A value seen through a layout.
struct Operand {
    Value* value = nullptr;
    Layout layout;
};

/// An operand of `user`, and a link in the list of all uses of its value.
struct Edge : Operand {
    Edge(Operand&& operand, Value* owner, Edge* next)
        : Operand(std::move(operand)), user(owner), next_use(next) {}

    Value* user;
    Edge* next_use;
    Edge* previous_use = nullptr;
};

/// What a value is, apart from its inputs.
struct Recipe {
    Kind kind = Kind::stored;
    Op op = {};
    DType dtype = DType::float64;
    Dims shape = {};
    Axes axes = 0;           ///< that a reduction or a product folds
    std::uint64_t bits = 0;  ///< of a constant, as a register holds it
    Primitive primitive = {};
    std::uint8_t result = 0;  ///< which of its primitive's results a sibling is

    /// If a gather is known to roll all of its source along the one axis in `axes`: by how many
    /// places.
    std::int8_t roll = 0;

    /// Whether it is computed in the buffer of its first input.
    bool overwrites_input() const { return kind == Kind::update || primitive.is_in_place(); }
    /// Whether its users can only load it, whatever the planner decides.
    bool lies_in_memory() const {
        return kind == Kind::stored || kind == Kind::update || kind == Kind::sibling ||
               primitive.is_standalone();
    }
};

/// A C-ordered run of elements that never change. It lives while it has a handle or a user.
class Value {
public:
    Kind kind() const { return recipe_.kind; }
    bool pending() const { return is_pending(recipe_.kind); }
    const Recipe& recipe() const { return recipe_; }
    DType dtype() const { return recipe_.dtype; }
    std::int64_t size() const { return size_; }
    std::int64_t bytes() const { return size_ * size_of(dtype()); }
    /// Inputs come before their users in this order.
    std::uint64_t sequence() const { return sequence_; }

    std::span<const Edge> inputs() const { return inputs_; }
    /// The newest comes first.
    const Edge* first_use() const { return first_use_; }
    std::uint32_t use_count() const { return use_count_; }
    /// Whether something outside the graph, such as an array, holds it.
    bool named() const { return handles_ > 0; }
    std::uint32_t handle_count() const { return handles_; }

    /// The buffer of a stored value; empty if the value has no elements.
    const runtime::Block& block() const { return block_; }

    /// Null for most values. The note outlasts the recipe.
    const RangeNote* range_note() const { return range_note_.get(); }
    void keep_range(const Range& range, bool is_tight = false);
    /// Notes that a check had to wait. Returns how many have, or 0 if measuring cannot help.
    int count_miss();
    /// Whoever writes to the memory of a stored value must call this.
    void forget_range();
    /// Call this when others may write to the value's memory at any time from now on.
    void never_keep_range();
    bool remembers_range() const { return range_note_ && !range_note_->is_volatile; }

    /// Tells the planner what a new gather's places are; see `Recipe::roll`.
    void mark_as_roll(int axis, std::int8_t shift) {
        recipe_.axes = axis_bit(axis);
        recipe_.roll = shift;
    }

    History history = History::fresh;
    /// The value's only name is about to go. It is not worth storing, but must stay computable.
    bool is_temporary = false;
    /// Tells `plan::ReuseForecast` which read last computed the value; 0 if none has.
    std::uint64_t loop_position = 0;

    /// Scratch fields for one walk over the graph at a time; see `Graph::new_walk`.
    std::uint64_t visit = 0;
    int slot = 0;

private:
    friend class Graph;
    friend class Handle;

    Value(Graph& graph, Recipe recipe, std::uint64_t sequence)
        : graph_(graph),
          recipe_(std::move(recipe)),
          size_(recipe_.shape.product()),
          sequence_(sequence) {}

    Graph& graph_;
    Recipe recipe_;
    std::int64_t size_;
    std::uint64_t sequence_;
    std::vector<Edge> inputs_;
    Edge* first_use_ = nullptr;
    std::uint32_t use_count_ = 0;
    std::uint32_t handles_ = 0;
    bool is_promised_ = false;  ///< it counts among the graph's promised bytes
    runtime::Block block_;
    std::unique_ptr<RangeNote> range_note_;
    Value* older_ = nullptr;  ///< among the pending
    Value* newer_ = nullptr;
};

/// Keeps a value alive, and counts as a name for it. Hold the engine lock.
class Handle {
public:
    Handle() = default;
    explicit Handle(Value& value);
    Handle(const Handle& other) : value_(other.value_) {
        if (value_) ++value_->handles_;
    }
    Handle(Handle&& other) noexcept : value_(std::exchange(other.value_, nullptr)) {}
    Handle& operator=(Handle other) noexcept {
        std::swap(value_, other.value_);
        return *this;
    }
    ~Handle();

    Value* get() const { return value_; }
    Value& operator*() const { return *value_; }
    Value* operator->() const { return value_; }

private:
    Value* value_ = nullptr;
};

}  // namespace frit::graph
