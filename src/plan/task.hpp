#pragma once

#include <vector>

#include "codegen/target.hpp"
#include "plan/node.hpp"

namespace frit::plan {

/// The work for one materialised value, with all the maps that are inlined into it.
struct Task {
    int output = -1;
    std::vector<int> inlined;
    /// The materialised values and leaves that it reads, each once, over the output's domain. A
    /// value that the output overwrites is not among them.
    std::vector<Read> reads;
};

/// Build time grows faster than a kernel does, and past this size fusion usually saves little more.
inline constexpr int most_operations = 128;

/// Whether one kernel can have the arguments for this many stores, and these reads.
bool arguments_fit(const Nodes& nodes, int rank, int stores, const std::vector<Read>& reads,
                   const codegen::Target& target);

/// Adds `read` unless the same elements are there.
void add_read(std::vector<Read>& reads, const Read& read);

/// Whether a kernel that does `update` in place could see its own writes through `read`.
bool clashes(const Node& update, const Read& read);

}  // namespace frit::plan
