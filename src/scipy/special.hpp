#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "numpy/reductions.hpp"

// Functions of `scipy.special`, composed of maps so that they fuse.
namespace frit::array {

/// Applies the function of that name to real operands, in their common dtype or at least float32.
NDArray special_function(std::string_view name, std::span<const Input> operands);

NDArray softmax_over(const NDArray& array, const std::optional<Dims>& axes);
NDArray log_softmax_over(const NDArray& array, const std::optional<Dims>& axes);
NDArray log_sum_exp(const NDArray& array, const Over& over);

}  // namespace frit::array
