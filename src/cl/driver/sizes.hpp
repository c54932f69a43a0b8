#pragma once

#include <string>

#include "frit/cl/sizes.hpp"

namespace frit::cl {

/// Formats sizes as Python's tuples, as in "(4,)" and "(4, 3)".
std::string to_text(const Sizes& sizes);

/// These saturate at the largest size, so a result that overflows fails any check of bounds.
std::size_t capped_sum(std::size_t a, std::size_t b);
std::size_t capped_product(std::size_t a, std::size_t b);

bool has_zero(const Sizes& sizes);

/// Throws unless `size` bytes at `offset` lie within the `total` bytes of `what`.
void check_span(const char* routine, const char* what, std::size_t offset, std::size_t size,
                std::size_t total);

/// Throws unless `region` at `origin` lies within an image of this shape.
void check_pixels(const char* routine, const Sizes& origin, const Sizes& region,
                  const Sizes& shape);

/// The bytes from the start of memory with these pitches to the end of `region` at `origin`. A
/// pitch that is missing or zero leaves no gaps. The region must not be empty.
std::size_t reach(const Sizes& origin, const Sizes& region, const Sizes& pitches);

}  // namespace frit::cl
