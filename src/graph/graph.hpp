#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graph/value.hpp"

namespace frit::graph {

/// Makes, links and frees the values of one device. Hold the engine lock.
class Graph {
public:
    Graph() = default;
    Graph(const Graph&) = delete;
    Graph& operator=(const Graph&) = delete;
    ~Graph() = default;

    /// Moves from `inputs`.
    Handle add(Recipe recipe, std::span<Operand> inputs = {});
    Handle add_stored(DType dtype, Dims shape, runtime::Block block);

    /// Gives a pending value its elements, and frees what only its recipe kept alive.
    void store(Value& value, runtime::Block block);
    /// Takes the buffer of a stored value for another use, which leaves the value lost.
    runtime::Block take_block(Value& value);
    /// Gives a stored value another buffer with the same bytes.
    static void move_block(Value& value, runtime::Block block) { value.block_ = std::move(block); }
    /// Marks every pending value that depends on a lost value as lost too.
    void spread_loss();

    /// Oldest first.
    std::vector<Value*> pending() const;
    std::int64_t pending_count() const { return pending_count_; }
    /// The bytes of the stored values that only recipes keep alive.
    std::int64_t retained_bytes() const { return retained_bytes_; }
    /// The new memory that the results of pending standalone primitives will take.
    std::int64_t promised_bytes() const { return promised_bytes_; }

    /// A mark that no value's `visit` has yet.
    std::uint64_t new_walk() { return ++walks_; }

private:
    friend class Handle;

    void count_retained(const Value& value, int sign);
    void drop_recipe(Value& value);
    void free_unused();

    Value* oldest_ = nullptr;
    Value* newest_ = nullptr;
    std::int64_t pending_count_ = 0;
    std::int64_t retained_bytes_ = 0;
    std::int64_t promised_bytes_ = 0;
    std::uint64_t values_made_ = 0;
    std::uint64_t walks_ = 0;
    std::vector<Value*> unused_;  ///< a list and no recursion, since chains can be very long
};

}  // namespace frit::graph
