#pragma once

#include "primitives/blocks/blocks.hpp"
#include "primitives/primitive.hpp"

namespace frit::array {

/// The macros that numbers.cl needs for the dtype of that operand.
inline std::string numbers_of(const Operand& operand) {
    return text("#define IS_COMPLEX {:d}\n", graph::is_complex(operand.dtype));
}

/// The most columns of a block on any device.
inline std::int64_t widest_block_of(DType dtype) { return graph::is_complex(dtype) ? 32 : 64; }

}  // namespace frit::array
