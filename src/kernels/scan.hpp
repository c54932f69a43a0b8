#pragma once

#include "kernels/library.hpp"

namespace frit::kernels {

/// Elements in C order, seen as three axes of which the middle one is worked along.
struct Lines {
    std::int64_t outer = 1;
    std::int64_t length = 1;
    std::int64_t inner = 1;

    std::int64_t size() const { return outer * length * inner; }
};

/// fold.cl, and the most `ITEMS` that it is given.
std::string_view fold_source();
inline constexpr int tile_items = 11;

/// The running fold of a real operation along each line. There must be elements.
runtime::Block scan(Library& library, graph::Op op, DType dtype, const runtime::Block& in,
                    const Lines& lines);

}  // namespace frit::kernels
