#pragma once

#include "kernels/library.hpp"

namespace frit::kernels {

/// The narrowest of int32 and int64 that counts to `count`.
inline DType counter_for(std::int64_t count) {
    return count <= INT32_MAX ? DType::int32 : DType::int64;
}

struct Sorted {
    runtime::Block values;
    runtime::Block order;  ///< where in its row each came from, as `counter_for(length)`
};

/// A stable sort of each row, in NumPy's order. There must be elements, and the dtype is real.
Sorted sort(Library& library, DType dtype, const runtime::Block& in, std::int64_t rows,
            std::int64_t length, bool with_order);

/// For each needle, as int64, how many of `sorted` are below it, or with `right` not above it.
runtime::Block search(Library& library, DType dtype, const runtime::Block& sorted,
                      std::int64_t length, const runtime::Block& needles, std::int64_t count,
                      bool right);

}  // namespace frit::kernels
