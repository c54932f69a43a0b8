#pragma once

#include "array/core/ndarray.hpp"
#include "frit/array.hpp"

namespace frit {

/// Converts between the public `Array` and the internal `NDArray`.
struct ArrayAccess {
    static Array wrap(array::NDArray array) { return Array(std::move(array)); }
    static const array::NDArray& unwrap(const Array& array) { return *array.array_; }

    static array::Input input(const Operand& operand) {
        return std::visit(
            []<class T>(const T& value) -> array::Input {
                if constexpr (std::same_as<T, Array>) {
                    return unwrap(value);
                } else {
                    return value;
                }
            },
            operand.value_);
    }
};

}  // namespace frit
