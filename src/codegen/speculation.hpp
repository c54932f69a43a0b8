#pragma once

#include <functional>
#include <string>

#include "codegen/source.hpp"
#include "codegen/work.hpp"

// NVIDIA's correctly rounded float32 division and square root each test for extreme operands, and
// that branch keeps the compiler from interleaving them. A speculative form has no branch. It gives
// the same bits, or else clears the flag `usual`, and the kernel then computes its step again.
namespace frit::codegen {

bool has_speculative_form(const Instruction& instruction);

/// The value of an instruction that has such a form. Its operands have those names.
std::string speculative_operation(Source& source, const Instruction& instruction,
                                  const std::function<std::string(int)>& name);

}  // namespace frit::codegen
