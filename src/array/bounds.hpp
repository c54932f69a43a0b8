#pragma once

#include <functional>
#include <optional>

#include "array/core/ndarray.hpp"
#include "graph/range.hpp"

// Checks of an array's elements, which wait for the device only if the known range does not settle
// them.
namespace frit::array {

/// What a check lets pass. It never lets NaN pass, unless a nominal range hides one.
struct Bounds {
    static Bounds of(std::int64_t least, std::int64_t most,
                     std::optional<std::int64_t> ignored = {}) {
        return {graph::Range::between(least, most).ends, ignored};
    }

    graph::Interval allowed;
    std::optional<std::int64_t> ignored;  ///< an integer that passes too
};

/// The range that is known without measuring. This never waits.
graph::Range known_range(const NDArray& array);
/// The least and the largest element of an array that is not empty. This waits.
graph::Interval measured_ends(const NDArray& array);
/// Whether a cast to an integer dtype is known to meet only numbers that it can hold.
bool is_known_to_fit(const NDArray& array, DType dtype);

/// Declares a range that follows from how the elements were made. The range is kept only if the
/// array covers its whole value. A wrong range lets a bad index write outside an array.
void state_range(const NDArray& array, const graph::Range& range);

bool all_within(const NDArray& array, const Bounds& bounds);
/// Returns the first of `integers` in C order that does not pass. Each is taken as an int64.
std::optional<std::int64_t> first_outside(const NDArray& integers, const Bounds& bounds);

/// Whether a check could wait for ever. A user's queue may be held up by a user event that will be
/// set only after the call.
bool may_be_held_up(Engine& engine);
/// Use this in place of `first_outside` if `may_be_held_up`. It enqueues the check, and
/// `raise_late_errors` later passes a bad integer to `raise`. The bounds must let 0 pass.
void check_late(const NDArray& integers, const Bounds& bounds,
                std::function<void(std::int64_t)> raise);
/// Throws, once, for the oldest late check that is known to have failed. This never waits.
void raise_late_errors(Engine& engine);
/// Ends the message of a late error, whose traceback shows a call that is not at fault.
inline constexpr const char* found_late = " (in an earlier call, while a UserEvent was not set)";

}  // namespace frit::array
