#pragma once

#include "primitives/primitive.hpp"

namespace frit::array {

/// Elements in C order, seen as three axes of which the middle one is worked along.
struct Lines {
    std::int64_t size() const { return outer * length * inner; }

    std::int64_t outer = 1;
    std::int64_t length = 1;
    std::int64_t inner = 1;
};

/// Lists the launches of a running fold, for the primitives that have one as a part.
void launch_scan(Launches& launches, Op op, const Operand& in, const Operand& out,
                 const Lines& lines);

}  // namespace frit::array
