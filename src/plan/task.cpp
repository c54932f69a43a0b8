#include "plan/task.hpp"

#include <algorithm>

#include "codegen/schedule.hpp"

namespace frit::plan {

namespace {

// A kernel's source has the strides that are 0, and a stride of 1 along its fastest axis.
int strides_in_source(const Layout& layout, int rank) {
    const bool is_unit = rank > 0 && layout.rank() == rank && layout.strides.back() == 1;
    return static_cast<int>(std::ranges::count(layout.strides, 0)) + (is_unit ? 1 : 0);
}

}  // namespace

bool arguments_fit(const Nodes& nodes, int rank, int stores, const std::vector<Read>& reads,
                   const codegen::Target& target) {
    int accesses = stores;
    int scalars = 0;
    int spared = 0;
    for (auto read = reads.begin(); read != reads.end(); ++read) {
        const Node& source = nodes[read->node];
        if (source.kind == Kind::constant) {
            ++scalars;
            continue;
        }
        accesses += graph::part_count(source.dtype);
        if (!graph::is_complex(source.dtype)) spared += strides_in_source(read->layout, rank);
        if (std::ranges::find(reads.begin(), read, read->node, &Read::node) != read) ++spared;
    }
    return codegen::argument_words(rank, accesses, scalars) - spared <= target.argument_words;
}

void add_read(std::vector<Read>& reads, const Read& read) {
    if (std::none_of(reads.begin(), reads.end(),
                     [&](const Read& other) { return other.same_elements(read); })) {
        reads.push_back(read);
    }
}

bool clashes(const Node& update, const Read& read) {
    const Read& target = update.inputs[0];
    return read.node == target.node && !read.avoids_write && !read.same_elements(target);
}

}  // namespace frit::plan
