#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "graph/dtype.hpp"

namespace frit::graph {

/// The numbers from `least` to `most`. It starts empty.
struct Interval {
    using Number = long double;
    static_assert(std::numeric_limits<Number>::digits >= 64, "it must hold every integer exactly");

    bool empty() const { return least > most; }
    bool contains(const Interval& other) const {
        return other.empty() || (least <= other.least && other.most <= most);
    }
    /// The smallest interval that contains both.
    Interval operator|(const Interval& other) const;

    Number least = std::numeric_limits<Number>::infinity();
    Number most = -std::numeric_limits<Number>::infinity();
};

/// Known bounds on some elements. They may be wider than the true ones.
struct Range {
    static Range between(Interval::Number least, Interval::Number most);
    /// All that the dtype can hold.
    static Range of(DType dtype);
    /// Scans `count` elements on the host. There must be at least one.
    static Range of(const void* elements, DType dtype, std::int64_t count);

    /// Where the elements lie that do not equal `ignored`.
    Interval without(Interval::Number ignored) const;
    /// The range of the elements of both together.
    Range operator|(const Range& other) const;

    Interval ends;
    /// Contains each element that equals neither end. So a marker among labels, such as -100 or
    /// 255, does not hide where the labels lie.
    Interval inner;
    bool may_be_nan = false;
    /// A nominal range holds only up to a device's rounding, and only for elements that no NaN went
    /// into. That is enough for a probability, but never for an index.
    bool is_nominal = false;
};

/// What a value remembers about its elements.
struct RangeNote {
    std::optional<Range> range;
    bool is_tight = false;     ///< so measuring the value would tell nothing new
    bool is_volatile = false;  ///< others can write to the memory, so no range is kept
    int misses = 0;  ///< checks that had to wait, and that a tight range might have spared
};

}  // namespace frit::graph
