#include "array/bounds.hpp"

#include "array/algebra.hpp"
#include "array/engine.hpp"
#include "support/lock.hpp"

namespace frit::array {

NDArray check_bounds(const NDArray& indices, const NDArray& outside, const std::string& subject,
                     const std::function<void(std::int64_t)>& raise) {
    static constexpr std::int64_t none = INT64_MIN;
    const EngineLock lock;
    Engine& engine = indices.engine();
    const NDArray own = max(where(outside, apply("maximum", {indices, none + 1}), none), {});
    // A first check starts from memory too, so a loop has one plan whether or not it has just read.
    // But an upload can wait for the queue, and a user's may wait for an event that is not yet set.
    graph::Handle earlier = engine.evidence_of(subject);
    if (!earlier.get() && !engine.runtime().is_users())
        earlier = engine.upload(&none, DType::int64, {});
    const NDArray worst =
        earlier.get() ? apply("maximum", {NDArray(engine, earlier, {}), own}) : own;
    engine.defer_check(
        (worst > none).value(),
        [&engine, value = worst.value(), raise] { raise(read_integer({engine, value, {}})); },
        subject, worst.value());
    if (earlier.get()) engine.drop_check(earlier);
    return own > none;
}

}  // namespace frit::array
