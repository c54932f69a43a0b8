#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>

namespace frit::cl {

/// Up to three extents or coordinates.
class Sizes {
public:
    Sizes() = default;
    Sizes(std::initializer_list<std::size_t> values) {
        for (const std::size_t value : values) push_back(value);
    }

    /// Throws if there are three values already.
    void push_back(std::size_t value);

    unsigned size() const { return size_; }
    bool empty() const { return size_ == 0; }
    std::size_t operator[](unsigned axis) const { return values_[axis]; }
    const std::size_t* begin() const { return values_.data(); }
    const std::size_t* end() const { return values_.data() + size_; }

    /// All three, with `missing` for those that were not given.
    std::array<std::size_t, 3> padded(std::size_t missing) const;

private:
    std::array<std::size_t, 3> values_{};
    unsigned size_ = 0;
};

}  // namespace frit::cl
