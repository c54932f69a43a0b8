#pragma once

#include <cstdint>
#include <limits>

namespace frit::engine {

/// Says when so many operations are pending that a partial flush is due. It watches a rolling hash
/// of the operations for a while, then flushes where that hash is least. That is the same point in
/// each iteration of a loop, so the work between any two flushes has the same plan.
class FlushSchedule {
public:
    static constexpr std::int64_t usual_limit = 1024;

    /// `operation` identifies the operation that is about to be recorded.
    bool must_flush(std::int64_t pending, std::uint64_t operation);
    void after_flush(std::int64_t pending);

private:
    static constexpr std::uint64_t none_seen = std::numeric_limits<std::uint64_t>::max();

    std::int64_t left_by_flush_ = 0;  ///< cheap live recipes, which no flush would remove
    std::uint64_t recent_ = 0;
    std::uint64_t least_ = none_seen;
};

}  // namespace frit::engine
