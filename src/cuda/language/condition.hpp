#pragma once

#include <span>
#include <string>

#include "cuda/language/tokens.hpp"

namespace frit::cuda {

/// Whether the condition of an `#if` holds. Its macros and `defined` have been replaced.
bool holds(const std::string& label, int line, std::span<const Token> condition);

}  // namespace frit::cuda
