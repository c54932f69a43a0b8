#pragma once

#include <optional>
#include <vector>

#include "numpy/indexing.hpp"
#include "primitives/primitives.hpp"

namespace frit::array {

/// The elements that an array of bools had when it was used as an index. They are counted once at
/// most, and only when something needs the count.
class Mask {
public:
    explicit Mask(const NDArray& flags);

    const NDArray& flags() const { return flags_; }
    /// The flags with further axes of extent 1, to broadcast over an array of that rank.
    NDArray over(int rank) const;

    /// Whether `other` is known to have the same elements, without computing either.
    bool matches(const NDArray& other) const;

    std::optional<std::int64_t> known_count() const;
    /// These three wait the first time that any of them is called.
    std::int64_t count() { return counted().count; }
    /// NumPy's `array[mask]`, for an array whose first axes are those of the mask.
    NDArray select(const NDArray& array);
    /// A key of integers that chooses the same elements.
    std::vector<Subscript> indices();

private:
    const CountedMask& counted();

    NDArray flags_;
    std::optional<CountedMask> counted_;
    std::optional<NDArray> positions_;  ///< of the true flags, once `indices` has needed them
};

}  // namespace frit::array
