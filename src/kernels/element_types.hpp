#pragma once

#include <string>

#include "graph/op.hpp"

// Preambles that give a written kernel its types.
namespace frit::kernels {

/// Defines `T`, the type to compute in; `M`, that in memory; and `LOAD` and `STORE` between them.
std::string element_types(DType dtype);

/// The same, and `combine(a, b)`, and for the operations of reductions `IDENTITY`.
std::string element_types(DType dtype, graph::Op op);

/// Defines `M` as some type of that many bytes, for kernels that only move elements.
std::string plain_bytes(int size);

}  // namespace frit::kernels
