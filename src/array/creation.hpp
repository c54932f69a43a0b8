#pragma once

#include <optional>

#include "array/ndarray.hpp"

namespace frit::array {

/// Its axes lie in `order`, or without one in C order.
NDArray full(Engine& engine, const Dims& shape, const Number& value, DType dtype,
             const Dims* order = nullptr);
/// The same for a user, who is told at once if no buffer could hold it.
NDArray requested(const Dims& shape, const Number& value, DType dtype, const Dims* order = nullptr);

NDArray arange(Engine& engine, const Number& start, const Number& stop, const Number& step,
               std::optional<DType> dtype);

NDArray linspace(Engine& engine, double start, double stop, std::int64_t count, bool endpoint,
                 DType dtype);

/// Ones on the diagonal that starts in column `diagonal`.
NDArray eye(Engine& engine, std::int64_t rows, std::int64_t columns, std::int64_t diagonal,
            DType dtype);

}  // namespace frit::array
