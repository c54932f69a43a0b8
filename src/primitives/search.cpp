#include <bit>

#include "array/bounds.hpp"
#include "primitives/ordering.hpp"
#include "primitives/primitive.hpp"

namespace frit::array {
namespace {

constexpr std::string_view search_source = R"(
kernel void search(UNITS, global const M *sorted, long n, global const M *needles, global long *out,
                   long right) {
    FOR_EACH_UNIT {
        const M needle = key_of(needles[unit]);
        long low = 0;
        for (long left = n; left > 0;) {
            const long step = left / 2;
            const M key = key_of(sorted[low + step]);
            const bool passed = (key < needle) | ((key == needle) & (right != 0));
            low += passed ? left - step : 0;
            left = step;
        }
        out[unit] = low;
    }
})";

struct Search {
    static constexpr Traits traits{"search"};

    bool right;

    static Specs results(std::span<const Spec> inputs) { return {{DType::int64, inputs[1].shape}}; }

    void launch(Launches& launches) const {
        const Operand sorted = launches.input(0);
        const Operand needles = launches.input(1);
        const Operand out = launches.result(0);
        const auto steps = static_cast<std::int64_t>(std::bit_width<std::uint64_t>(sorted.size()));
        launches.launch_units({search_source, ordering_of(sorted.dtype), "search"},
                              {out.size(), 4 * steps, needles.bytes() + out.bytes()},
                              {sorted, sorted.size(), needles, out, right});
    }
};

}  // namespace

NDArray search(const NDArray& sorted, const NDArray& needles, bool right) {
    NDArray places = record(Search{right}, {sorted, needles})[0];
    state_range(places, graph::Range::between(0, sorted.size()));
    return places;
}

}  // namespace frit::array
