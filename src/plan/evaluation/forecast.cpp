#include "plan/evaluation/forecast.hpp"

#include <functional>

#include "codegen/work.hpp"
#include "support/hash.hpp"

namespace frit::plan {
namespace {

constexpr std::size_t most_places = 1024;

}  // namespace

bool ReuseForecast::apply(const Snapshot& snapshot, bool reads_number) {
    if (reused_.size() > most_places) clear();
    std::uint64_t plan = 0;
    bool has_changed = false;
    for (int node = 0; node < std::ssize(snapshot.structure().nodes); ++node) {
        graph::Value& value = snapshot.value(node);
        if (value.loop_position != 0) reused_.insert(std::exchange(value.loop_position, 0));
        if (!reads_number || value.kind() != graph::Kind::map || !value.named() ||
            value.is_temporary || value.history != graph::History::fresh ||
            value.size() <= codegen::small_size) {
            continue;
        }
        if (plan == 0) plan = std::hash<std::string>()(snapshot.key());
        value.loop_position = scramble(plan + node) | 1;
        // The forecast lasts only if this value is wanted again too.
        if (reused_.erase(value.loop_position) == 0) continue;
        value.history = graph::History::computed;
        has_changed = true;
    }
    return has_changed;
}

}  // namespace frit::plan
