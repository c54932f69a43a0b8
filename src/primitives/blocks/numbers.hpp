#pragma once

#include "primitives/blocks/blocks.hpp"
#include "primitives/primitive.hpp"

namespace frit::array {

/// The macros that numbers.cl needs for the dtype of that operand.
inline std::string numbers_of(const Operand& operand) {
    return text("#define IS_COMPLEX {:d}\n", graph::is_complex(operand.dtype));
}

}  // namespace frit::array
