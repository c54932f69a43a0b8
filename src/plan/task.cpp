#include "plan/task.hpp"

#include <algorithm>

#include "codegen/schedule.hpp"

namespace frit::plan {
namespace {

// Build time grows faster than a kernel does, and past this size fusion saves little more.
constexpr int most_operations = 128;

}  // namespace

bool fits_kernel(const Nodes& nodes, int rank, int operations, int stores,
                 const std::vector<Read>& reads, const codegen::Target& target) {
    const auto scalars = std::count_if(reads.begin(), reads.end(), [&](const Read& read) {
        return nodes[read.node].kind == Kind::constant;
    });
    auto accesses = stores - scalars;
    for (const Read& read : reads) accesses += graph::part_count(nodes[read.node].dtype);
    return operations <= most_operations &&
           codegen::argument_words(rank, static_cast<int>(accesses), static_cast<int>(scalars)) <=
               target.argument_words;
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
