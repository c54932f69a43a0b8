#pragma once

#include <string>

#include "cl/driver/quirks.hpp"
#include "graph/op.hpp"

// Preambles that give a written kernel its types.
namespace frit::kernels {

/// Defines `T`, the type to compute in; `M`, the type in memory; and `LOAD` and `STORE` between
/// them.
std::string element_types(DType dtype);

/// Also defines `combine(a, b)` as `op`, and `IDENTITY` if `op` is the operation of a reduction.
std::string element_types(DType dtype, graph::Op op, cl::Quirks quirks);

/// Defines `CONVERTED(x)`, from `given` to `compared`, and `ORDER(x)`, by which numbers of the
/// latter dtype are compared. Neither loses a subnormal number. A NaN's order may lie beyond the
/// infinities.
std::string comparing(DType given, DType compared, cl::Quirks quirks);

/// Defines `M` as some type of that many bytes, for kernels that only move elements.
std::string plain_bytes(int size);

}  // namespace frit::kernels
