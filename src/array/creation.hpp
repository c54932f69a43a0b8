#pragma once

#include <optional>

#include "array/core/ndarray.hpp"

namespace frit::array {

/// The result's axes are in the memory order `order`, or by default in C order.
NDArray full(Engine& engine, const Dims& shape, const Number& value, DType dtype,
             const Dims* order = nullptr);
/// Like `full`, for an array that a user asks for. It throws at once if no buffer could hold it.
NDArray requested(const Dims& shape, const Number& value, DType dtype, const Dims* order = nullptr);

NDArray arange(Engine& engine, const Number& start, const Number& stop, const Number& step,
               std::optional<DType> dtype);

NDArray linspace(Engine& engine, double start, double stop, std::int64_t count, bool endpoint,
                 DType dtype);

/// Ones on the diagonal that starts in column `diagonal`.
NDArray eye(Engine& engine, std::int64_t rows, std::int64_t columns, std::int64_t diagonal,
            DType dtype);

}  // namespace frit::array
