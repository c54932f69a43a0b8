#pragma once

#include <optional>
#include <string>

#include "frit/cl/argument.hpp"

namespace frit::cl {

/// The bytes of the nearest value of `type`; nothing if `number` is beyond its range. For an
/// integer type, `number` must be whole. An imaginary part is ignored.
std::optional<std::string> bytes_of(const detail::Number& number, DType type);

}  // namespace frit::cl
