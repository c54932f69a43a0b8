#pragma once

#include <cstdint>
#include <unordered_set>

#include "plan/evaluation/snapshot.hpp"

namespace frit::plan {

/// Learns which live values a loop wants again after it has read a number, as when it tests a new
/// grid for convergence and then keeps it. Storing those with the read saves computing them twice.
class ReuseForecast {
public:
    /// Call this once for each evaluation. Returns true if it has changed a value's history, in
    /// which case the snapshot must be taken again.
    bool apply(const Snapshot& snapshot, bool reads_number);
    void clear() { reused_.clear(); }

private:
    std::unordered_set<std::uint64_t> reused_;  ///< each a value's `loop_position`
};

}  // namespace frit::plan
