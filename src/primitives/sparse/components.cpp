#include "primitives/primitive.hpp"
#include "primitives/sparse/sparse.hpp"

namespace frit::array {
namespace {

// A union-find whose links always point to an earlier element. So each root is the first of its
// component, in whatever order the work-items run. Only the atomic function changes a root's link.
// Any other link, stale or shortened, still leads to an ancestor.
constexpr std::string_view components_source = R"(
int root_of(volatile global int *links, int at) {
    for (int parent = links[at]; parent != at; parent = links[at]) {
        const int grandparent = links[parent];
        if (grandparent != parent) links[at] = grandparent;
        at = grandparent;
    }
    return at;
}

kernel void start_components(UNITS, global int *links) {
    FOR_EACH_UNIT links[unit] = unit;
}

kernel void join_components(UNITS, global const uchar *mask, global const long *distances,
                            long count, volatile global int *links) {
    FOR_EACH_UNIT {
        if (!mask[unit]) continue;
        for (long k = 0; k < count; ++k) {
            if (distances[k] > unit || !mask[unit - distances[k]]) continue;
            int a = root_of(links, unit), b = root_of(links, unit - distances[k]);
            while (a != b) {
                const int later = max(a, b);
                b = min(a, b);
                const int old = atomic_cmpxchg(links + later, later, b);
                a = old == later ? b : root_of(links, old);
            }
        }
    }
}

kernel void finish_components(UNITS, volatile global int *links, global int *firsts) {
    FOR_EACH_UNIT firsts[unit] = root_of(links, unit);
})";

struct Components {
    static constexpr Traits traits{"components"};

    static Specs results(std::span<const Spec> inputs) { return {{DType::int32, inputs[0].shape}}; }

    static void launch(Launches& launches) {
        const Operand mask = launches.input(0);
        const Operand distances = launches.input(1);
        const Operand firsts = launches.result(0);
        const Operand links = launches.scratch(DType::int32, mask.size());
        launches.launch_units({components_source, "", "start_components"},
                              {mask.size(), 1, links.bytes()}, {links});
        launches.launch_units({components_source, "", "join_components"},
                              {mask.size(), 16 * distances.size(), mask.bytes() + links.bytes()},
                              {mask, distances, distances.size(), links});
        launches.launch_units({components_source, "", "finish_components"},
                              {mask.size(), 8, links.bytes() + firsts.bytes()}, {links, firsts});
    }
};

}  // namespace

NDArray first_of_components(const NDArray& mask, const NDArray& distances) {
    if (mask.size() > INT32_MAX)
        throw ValueError(text("label: {} elements are more than int32 can number", mask.size()));
    return record(Components{}, {mask, distances})[0];
}

}  // namespace frit::array
