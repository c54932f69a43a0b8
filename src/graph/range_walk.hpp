#pragma once

#include <vector>

#include "graph/range.hpp"
#include "graph/value.hpp"

namespace frit::graph {

/// Infers the range of the viewed elements by a short walk over their recipes. There must be at
/// least one element. `loose` gets the stored values on the way whose own ranges are not tight.
Range infer_range(const Operand& operand, std::vector<Value*>* loose = nullptr);

/// Call this before a value loses its recipe. It saves the range that the recipe implies, if a
/// check may want it later.
void keep_inferred_range(Value& value);

}  // namespace frit::graph
