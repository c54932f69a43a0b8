#include "cl/driver/sizes.hpp"

#include <algorithm>
#include <cstdint>

#include "cl/driver/error.hpp"
#include "os/compiler.hpp"
#include "support/text.hpp"

namespace frit::cl {

void Sizes::push_back(std::size_t value) {
    if (size_ == values_.size()) {
        throw Error(CL_INVALID_WORK_DIMENSION, "the call", "sizes have at most three axes");
    }
    values_[size_++] = value;
}

std::array<std::size_t, 3> Sizes::padded(std::size_t missing) const {
    std::array all{missing, missing, missing};
    std::copy(begin(), end(), all.begin());
    return all;
}

std::string to_text(const Sizes& sizes) {
    std::vector<std::string> parts;
    for (const std::size_t size : sizes) parts.push_back(std::to_string(size));
    return text("({}{})", join(parts, ", "), sizes.size() == 1 ? "," : "");
}

std::size_t capped_sum(std::size_t a, std::size_t b) { return b > SIZE_MAX - a ? SIZE_MAX : a + b; }

std::size_t capped_product(std::size_t a, std::size_t b) {
    return os::multiply_within_range(a, b) ? a : SIZE_MAX;
}

bool has_zero(const Sizes& sizes) {
    return std::find(sizes.begin(), sizes.end(), 0) != sizes.end();
}

void check_span(const char* routine, const char* what, std::size_t offset, std::size_t size,
                std::size_t total) {
    if (capped_sum(offset, size) <= total) return;
    throw Error(
        CL_INVALID_VALUE, routine,
        text("{} bytes at offset {} do not fit the {} of {} bytes", size, offset, what, total));
}

void check_pixels(const char* routine, const Sizes& origin, const Sizes& region,
                  const Sizes& shape) {
    for (unsigned axis = 0; axis < 3; ++axis) {
        const std::size_t end = capped_sum(origin.padded(0)[axis], region.padded(1)[axis]);
        if (end <= shape.padded(1)[axis]) continue;
        throw Error(CL_INVALID_VALUE, routine,
                    text("the region {} at {} does not fit the image of shape {}", to_text(region),
                         to_text(origin), to_text(shape)));
    }
}

std::size_t reach(const Sizes& origin, const Sizes& region, const Sizes& pitches) {
    const auto first = origin.padded(0);
    const auto count = region.padded(1);
    const auto given = pitches.padded(0);
    const std::size_t row = given[0] ? given[0] : count[0];
    const std::size_t slice = given[1] ? given[1] : capped_product(row, count[1]);
    const std::size_t rows = capped_product(capped_sum(first[1], count[1] - 1), row);
    const std::size_t slices = capped_product(capped_sum(first[2], count[2] - 1), slice);
    return capped_sum(capped_sum(slices, rows), capped_sum(first[0], count[0]));
}

}  // namespace frit::cl
