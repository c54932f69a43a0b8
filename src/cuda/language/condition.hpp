#pragma once

#include <optional>
#include <span>
#include <string>

#include "cuda/language/tokens.hpp"

namespace frit::cuda {

/// Whether the condition of an `#if` holds. Its macros and `defined` have been replaced.
bool holds(const std::string& label, int line, std::span<const Token> condition);

/// The value of an expression of literals, computed as in an `#if`. Nothing if it has none.
std::optional<std::int64_t> integer_value(std::string_view expression);

}  // namespace frit::cuda
