#pragma once

#include "cuda/language/tokens.hpp"

namespace frit::cuda {

/// Replaces the function templates at file scope with a plain function for each list of arguments
/// that a call spells out. The item `template name<arguments>;` asks for that instance of a kernel,
/// which keeps the template's name.
Tokens instantiate_templates(const Tokens& source);

}  // namespace frit::cuda
