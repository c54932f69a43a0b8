#include "array/bounds.hpp"

#include <array>
#include <cmath>
#include <vector>

#include "array/algebra.hpp"
#include "array/core/tape.hpp"
#include "array/host.hpp"
#include "array/reduce.hpp"
#include "array/storage.hpp"
#include "cl/objects/deferred_release.hpp"
#include "cl/objects/user_events.hpp"
#include "engine/engine.hpp"
#include "graph/range_walk.hpp"
#include "support/lock.hpp"

namespace frit::array {
namespace {

using graph::Range;

// About as many elements as a device reads in the time that one wait costs.
constexpr std::int64_t elements_worth_a_wait = std::int64_t{1} << 22;

bool passes(const Range& range, const Bounds& bounds) {
    return !range.may_be_nan &&
           bounds.allowed.contains(bounds.ignored ? range.without(*bounds.ignored) : range.ends);
}

bool is_all_of_its_value(const NDArray& array) {
    return !array.is_reinterpreted() && array.size() == array.value()->size() &&
           !array.layout().may_overlap_itself();
}

template <class T>
Range measured_as(const NDArray& array, bool with_inner) {
    const NDArray least = reduce_all("minimum", array);
    const NDArray most = reduce_all("maximum", array);
    const NDArray slot = count_to(array, with_inner ? 4 : 2);
    NDArray packed = where(equal(slot, 0), least, most);
    if (with_inner) {
        const NDArray is_end = equal(array, least) | equal(array, most);
        packed = where(equal(slot, 2), reduce_all("minimum", where(is_end, most, array)), packed);
        packed = where(equal(slot, 3), reduce_all("maximum", where(is_end, least, array)), packed);
    }
    std::array<T, 4> read{};
    to_host(as_dtype(packed, dtype_of<T>()), read.data());
    if (std::isnan(read[0])) return Range::of(array.dtype());
    Range range = Range::between(read[0], read[1]);
    if (with_inner) {
        range.inner = read[2] > read[3] ? graph::Interval() : Range::between(read[2], read[3]).ends;
    }
    return range;
}

// Measures the range with one wait. The inner interval of integers takes a second pass over them.
Range measured(const NDArray& array, bool wants_inner) {
    const DType dtype = array.dtype();
    const bool with_inner = wants_inner && graph::is_integer(dtype);
    const auto measure = dtype == DType::float64     ? measured_as<double>
                         : graph::is_floating(dtype) ? measured_as<float>
                         : dtype == DType::uint64    ? measured_as<std::uint64_t>
                                                     : measured_as<std::int64_t>;
    const Range range = measure(array, with_inner);
    if (is_all_of_its_value(array))
        array.value()->keep_range(range, with_inner || graph::is_floating(dtype));
    return range;
}

// A value that keeps causing waits is most often a data set that is taken in batches.
std::vector<NDArray> worth_measuring(const NDArray& array, std::vector<graph::Value*> sources) {
    graph::Value& own = *array.value();
    if (own.kind() == graph::Kind::map && array.size() < own.size()) sources.push_back(&own);
    std::vector<NDArray> wholes;
    const std::uint64_t walk = array.engine().graph().new_walk();
    for (graph::Value* source : sources) {
        if (std::exchange(source->visit, walk) == walk) continue;
        array.engine().transfers().note_missed_range(*source);
        if (source->count_miss() <
            std::max<std::int64_t>(2, source->size() / elements_worth_a_wait))
            continue;
        wholes.emplace_back(array.engine(), graph::Handle(*source),
                            Layout::dense({source->size()}));
    }
    return wholes;
}

// Returns the size of `flat` if all its elements pass.
NDArray first_place_outside(const NDArray& flat, const Bounds& bounds) {
    NDArray outside = (flat < static_cast<std::int64_t>(bounds.allowed.least)) |
                      (flat > static_cast<std::int64_t>(bounds.allowed.most));
    if (bounds.ignored) outside = outside & !equal(flat, *bounds.ignored);
    return reduce_all("minimum", where(outside, count_to(flat, flat.size()), flat.size()));
}

}  // namespace

Range known_range(const NDArray& array) {
    const EngineLock lock;
    if (array.size() == 0) return {};
    return array.is_reinterpreted() ? Range::of(array.dtype())
                                    : graph::infer_range(array.operand());
}

graph::Interval measured_ends(const NDArray& array) {
    const EngineLock lock;
    const NoGrad paused;
    return measured(readable(array), false).ends;
}

bool is_known_to_fit(const NDArray& array, DType dtype) {
    const Range range = known_range(array);
    return !range.is_nominal && passes(range, {Range::of(dtype).ends});
}

void state_range(const NDArray& array, const Range& range) {
    const EngineLock lock;
    if (array.size() == 0 || !is_all_of_its_value(array)) return;
    const graph::RangeNote* note = array.value()->range_note();
    if (!note || !note->range) array.value()->keep_range(range);
}

bool all_within(const NDArray& array, const Bounds& bounds) {
    const EngineLock lock;
    raise_late_errors(array.engine());
    if (array.size() == 0) return true;
    const NoGrad paused;
    // This handle names the value, so no other thread can overwrite it in place during a wait.
    const NDArray elements = readable(array);
    std::vector<graph::Value*> loose;
    if (passes(graph::infer_range(elements.operand(), &loose), bounds)) return true;
    for (const NDArray& whole : worth_measuring(elements, std::move(loose))) {
        measured(whole, true);
        if (passes(known_range(elements), bounds)) return true;
    }
    return passes(measured(elements, bounds.ignored.has_value()), bounds);
}

std::optional<std::int64_t> first_outside(const NDArray& integers, const Bounds& bounds) {
    if (all_within(integers, bounds)) return std::nullopt;
    const NDArray flat = flatten(as_dtype(integers, DType::int64));
    const std::int64_t place = read_integer(first_place_outside(flat, bounds));
    if (place == flat.size()) return std::nullopt;  // a uint64 has wrapped into the bounds
    return read_integer(element_along(flat, 0, place));
}

bool may_be_held_up(Engine& engine) {
    const EngineLock lock;
    return engine.is_eager() && cl::a_user_event_is_unset();
}

void check_late(const NDArray& integers, const Bounds& bounds,
                std::function<void(std::int64_t)> raise) {
    const EngineLock lock;
    Engine& engine = integers.engine();
    raise_late_errors(engine);
    if (integers.size() == 0 || passes(known_range(integers), bounds)) return;
    const NDArray flat = flatten(as_dtype(integers, DType::int64));
    graph::Handle answer = stored(reduce_all(
        "add",
        where(equal(count_to(flat, flat.size()), first_place_outside(flat, bounds)), flat, 0)));
    const auto bad = std::make_shared<std::int64_t>(0);
    runtime::Runtime& runtime = engine.runtime();
    cl::Event arrival = cl::copy(runtime.queue(), cl::HostMemory(bad.get(), sizeof *bad, bad),
                                 answer->block().buffer(), {}, runtime.outstanding());
    engine.late_checks().push_back({std::move(answer), bad, std::move(arrival), std::move(raise)});
}

void raise_late_errors(Engine& engine) {
    const EngineLock lock;
    std::deque<engine::LateCheck>& checks = engine.late_checks();
    while (!checks.empty() && cl::has_ended(checks.front().arrival.get())) {
        const engine::LateCheck check = std::move(checks.front());
        checks.pop_front();
        if (*check.bad != 0) check.raise(*check.bad);
    }
}

}  // namespace frit::array
