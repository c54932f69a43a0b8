#pragma once

#include <cstdint>
#include <limits>

namespace frit::array {

/// Says when the graph has grown so long that it must be cut. It watches a rolling hash of the
/// operations for a while, then cuts where that is least: at the same point of any loop, so that
/// every stretch between two cuts has the same plan.
class Pacer {
public:
    static constexpr std::int64_t usual_limit = 1024;

    /// `operation` tells apart what is about to be recorded.
    bool must_cut(std::int64_t pending, std::uint64_t operation);
    void after_cut(std::int64_t pending);

private:
    static constexpr std::uint64_t none_seen = std::numeric_limits<std::uint64_t>::max();

    std::int64_t left_by_cut_ = 0;  ///< cheap live recipes, which no cut would remove
    std::uint64_t recent_ = 0;
    std::uint64_t least_ = none_seen;
};

}  // namespace frit::array
