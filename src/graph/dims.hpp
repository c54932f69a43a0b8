#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>

namespace frit::graph {

inline constexpr int max_rank = 64;

/// One number per axis. Everyday ranks need no allocation.
class Dims {
public:
    Dims() = default;
    Dims(std::initializer_list<std::int64_t> values)
        : Dims(std::span(values.begin(), values.end())) {}
    explicit Dims(std::span<const std::int64_t> values) {
        for (const std::int64_t value : values) push_back(value);
    }
    static Dims filled(int size, std::int64_t value) {
        Dims result;
        while (result.size_ < size) result.push_back(value);
        return result;
    }

    Dims(const Dims& other)
        : size_(other.size_),
          few_(other.few_),
          many_(other.many_ ? std::make_unique<Many>(*other.many_) : nullptr) {}
    Dims(Dims&& other) noexcept = default;
    Dims& operator=(const Dims& other) {
        if (many_ || other.many_) return *this = Dims(other);
        size_ = other.size_;
        few_ = other.few_;
        return *this;
    }
    Dims& operator=(Dims&& other) noexcept = default;
    ~Dims() = default;

    int size() const { return size_; }
    bool empty() const { return size_ == 0; }
    std::int64_t* begin() { return many_ ? many_->data() : few_.data(); }
    const std::int64_t* begin() const { return many_ ? many_->data() : few_.data(); }
    std::int64_t* end() { return begin() + size_; }
    const std::int64_t* end() const { return begin() + size_; }
    std::int64_t& operator[](int axis) { return begin()[axis]; }
    std::int64_t operator[](int axis) const { return begin()[axis]; }
    std::int64_t& back() { return begin()[size_ - 1]; }
    std::int64_t back() const { return begin()[size_ - 1]; }

    /// Throws past `max_rank`.
    void push_back(std::int64_t value) {
        if (size_ >= static_cast<int>(few_.size())) make_room();
        begin()[size_++] = value;
    }

    std::int64_t product() const {
        std::int64_t result = 1;
        for (const std::int64_t value : *this) result *= value;
        return result;
    }

    bool operator==(const Dims& other) const {
        // The predicate makes this a short loop, where it would otherwise be a call to memcmp.
        return std::equal(begin(), end(), other.begin(), other.end(), std::equal_to());
    }

private:
    using Many = std::array<std::int64_t, max_rank>;

    void make_room();

    int size_ = 0;
    std::array<std::int64_t, 5> few_{};
    std::unique_ptr<Many> many_;
};

/// As Python prints a tuple: "(3,)", "(3, 4)".
std::string to_text(const Dims& dims);

/// A set of axes, one bit each.
using Axes = std::uint64_t;

constexpr Axes axis_bit(int axis) { return Axes{1} << axis; }
constexpr bool contains(Axes axes, int axis) { return (axes & axis_bit(axis)) != 0; }
constexpr Axes all_axes(int rank) { return rank == max_rank ? ~Axes{0} : axis_bit(rank) - 1; }

/// The entries of `dims` at `axes`; `~axes` selects the others.
Dims select(const Dims& dims, Axes axes);

/// Renumbers `axes` for a shape from which all axes but `among` have been removed.
Axes select(Axes axes, Axes among);

/// Entry `i` of the result is entry `order[i]` of `dims`.
Dims permute(const Dims& dims, const Dims& order);

}  // namespace frit::graph
