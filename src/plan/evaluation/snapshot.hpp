#pragma once

#include <span>
#include <string>
#include <vector>

#include "graph/graph.hpp"
#include "plan/structure.hpp"

namespace frit::plan {

/// A structure, together with the values and offsets that it leaves out. A snapshot is stale once
/// the engine lock has been released. One object is reused, so that a steady loop allocates nothing
/// here.
class Snapshot {
public:
    /// Covers the pending `roots`, what they need, and the readers of whatever they overwrite. For
    /// any other goal than `results`, it covers every pending value.
    void take(graph::Graph& graph, Goal goal, std::span<const graph::Handle> roots, int alignment);

    bool empty() const { return values_.empty(); }
    const Structure& structure() const { return structure_; }
    const std::string& key() const { return key_; }
    graph::Value& value(int node) const { return *values_[node]; }
    std::int64_t offset(int symbol) const { return symbols_[symbol].offset; }
    /// By symbol.
    std::vector<std::int64_t> offsets() const;

private:
    struct Symbol {
        std::int64_t offset;
        int older;  ///< the source's symbol before this one
    };

    struct Notes {
        const graph::Edge* last_write = nullptr;
        std::uint32_t uses = 0;
        int newest_symbol = no_symbol;
    };

    void collect(std::span<const graph::Handle> roots);
    void include(graph::Value& value);
    void include_readers(const graph::Value& update);
    void number_values();
    void describe(graph::Value& value);
    void describe(const graph::Edge& edge, int alignment);
    int symbol_for(Notes& source, std::int64_t offset, int alignment);
    void add_dims(const graph::Dims& dims, graph::Axes axes);

    Structure structure_;
    std::string key_;
    std::uint64_t walk_ = 0;
    std::vector<graph::Value*> pending_;
    std::vector<graph::Value*> values_;
    std::vector<Notes> notes_;
    std::vector<Symbol> symbols_;
    std::vector<const graph::Value*> tainted_;
};

}  // namespace frit::plan
