#include "engine/flush_schedule.hpp"

#include <algorithm>

#include "support/hash.hpp"

namespace frit::engine {

bool FlushSchedule::must_flush(std::int64_t pending, std::uint64_t operation) {
    recent_ = (recent_ << 1) ^ scramble(operation);  // forgets all but the last 64
    left_by_flush_ = std::min(left_by_flush_, pending);
    // A flush looks at every pending value, so with many of them flushes must be rarer.
    const std::int64_t limit = std::max(usual_limit, left_by_flush_);
    const std::int64_t grown = pending - left_by_flush_;
    if (grown < limit / 2) {
        least_ = none_seen;
        return false;
    }
    if (grown < limit) {
        least_ = std::min(least_, recent_);
        return false;
    }
    return recent_ <= least_ || grown >= 2 * limit;
}

void FlushSchedule::after_flush(std::int64_t pending) { left_by_flush_ = pending; }

}  // namespace frit::engine
