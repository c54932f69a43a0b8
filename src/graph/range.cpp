#include "graph/range.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

namespace frit::graph {
namespace {

// Independent lanes let the compiler use vectors, which it may not for one running float minimum.
template <class T, class Counts>
Interval span_of(const void* elements, std::int64_t count, bool& has_nan, Counts counts) {
    using Limits = std::numeric_limits<T>;
    constexpr T top = Limits::has_infinity ? Limits::infinity() : Limits::max();
    constexpr T bottom = Limits::has_infinity ? -Limits::infinity() : Limits::min();
    constexpr int lanes = 16;
    std::array<T, lanes> least;
    std::array<T, lanes> most;
    std::array<T, lanes> nans{};
    least.fill(top);
    most.fill(bottom);
    const auto add = [&](int lane, std::int64_t place) {
        T element;  // the host's memory need not be aligned
        std::memcpy(&element, static_cast<const char*>(elements) + place * sizeof(T), sizeof(T));
        least[lane] = counts(element) && element < least[lane] ? element : least[lane];
        most[lane] = counts(element) && element > most[lane] ? element : most[lane];
        nans[lane] = std::isnan(element) ? T{1} : nans[lane];
    };
    std::int64_t place = 0;
    for (; place + lanes <= count; place += lanes) {
        for (int lane = 0; lane < lanes; ++lane) add(lane, place + lane);
    }
    for (; place < count; ++place) add(0, place);
    has_nan = std::ranges::max(nans) != 0;
    const Interval found{static_cast<Interval::Number>(std::ranges::min(least)),
                         static_cast<Interval::Number>(std::ranges::max(most))};
    return found.empty() ? Interval() : found;
}

template <class T>
Range scanned(const void* elements, std::int64_t count) {
    Range range;
    range.inner = range.ends =
        span_of<T>(elements, count, range.may_be_nan, [](T) { return true; });
    if constexpr (std::is_integral_v<T>) {
        const auto is_inner = [least = static_cast<T>(range.ends.least),
                               most = static_cast<T>(range.ends.most)](T element) {
            return element != least && element != most;
        };
        range.inner = span_of<T>(elements, count, range.may_be_nan, is_inner);
    }
    return range;
}

// Halves that are not negative sort like their bits. Only the range of probabilities is ever asked
// for, so this tests for [0, 1] alone.
Range scanned_halves(const void* elements, std::int64_t count, int bits_of_one) {
    const bool fits = scanned<std::uint16_t>(elements, count).ends.most <= bits_of_one;
    return fits ? Range::between(0, 1) : Range::of(DType::float16);
}

}  // namespace

Interval Interval::operator|(const Interval& other) const {
    return {std::min(least, other.least), std::max(most, other.most)};
}

Range Range::between(Interval::Number least, Interval::Number most) {
    return {{least, most}, {least, most}};
}

Range Range::of(DType dtype) {
    if (dtype == DType::bool_) return between(0, 1);
    if (is_integer(dtype)) {
        const auto half =
            static_cast<Interval::Number>(std::uint64_t{1} << (8 * size_of(dtype) - 1));
        return is_signed(dtype) ? between(-half, half - 1) : between(0, 2 * half - 1);
    }
    Range range = between(-HUGE_VALL, HUGE_VALL);
    range.may_be_nan = true;
    return range;
}

Range Range::of(const void* elements, DType dtype, std::int64_t count) {
    switch (dtype) {
        case DType::int8: return scanned<std::int8_t>(elements, count);
        case DType::int16: return scanned<std::int16_t>(elements, count);
        case DType::int32: return scanned<std::int32_t>(elements, count);
        case DType::int64: return scanned<std::int64_t>(elements, count);
        case DType::uint8: return scanned<std::uint8_t>(elements, count);
        case DType::uint16: return scanned<std::uint16_t>(elements, count);
        case DType::uint32: return scanned<std::uint32_t>(elements, count);
        case DType::uint64: return scanned<std::uint64_t>(elements, count);
        case DType::float16: return scanned_halves(elements, count, 0x3C00);
        case DType::bfloat16: return scanned_halves(elements, count, 0x3F80);
        case DType::float32: return scanned<float>(elements, count);
        case DType::float64: return scanned<double>(elements, count);
        default: return of(dtype);
    }
}

Interval Range::without(Interval::Number ignored) const {
    Interval rest = inner;
    for (const Interval::Number end : {ends.least, ends.most}) {
        if (end != ignored && !ends.empty()) rest = rest | Interval{end, end};
    }
    return rest;
}

Range Range::operator|(const Range& other) const {
    Range both{
        ends | other.ends, {}, may_be_nan || other.may_be_nan, is_nominal || other.is_nominal};
    const auto add = [&](const Interval& part) {
        const bool is_end = part.least == part.most &&
                            (part.least == both.ends.least || part.least == both.ends.most);
        if (!is_end) both.inner = both.inner | part;
    };
    for (const Range* each : {this, &other}) {
        if (each->ends.empty()) continue;
        add(each->inner);
        add({each->ends.least, each->ends.least});
        add({each->ends.most, each->ends.most});
    }
    return both;
}

}  // namespace frit::graph
