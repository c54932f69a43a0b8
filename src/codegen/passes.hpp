#pragma once

#include <vector>

#include "codegen/kernel.hpp"

namespace frit::codegen {

/// One trip along a row. All lists hold instruction numbers in an order that can be emitted.
struct Pass {
    std::vector<int> before;    ///< values of the whole row that are first needed now
    std::vector<int> recalled;  ///< held since an earlier pass
    std::vector<int> body;      ///< per element, without its reductions and stores
    std::vector<int> reductions;
    std::vector<int> stores;  ///< per element; only the last pass has any
};

/// A kernel takes one more pass for each time that its elements need a reduction of their row.
struct Passes {
    std::vector<Pass> passes;
    std::vector<int> after;  ///< the remaining values of the whole row, and their stores
    std::vector<bool> held;  ///< by instruction
    int held_bytes = 0;      ///< per element, the most at one time
};

/// With `hold`, a later pass recalls what is costly to compute again, and on a GPU what is loaded.
Passes plan_passes(const Kernel& kernel, bool hold);

/// Lists `outputs` and the instructions that they need, in order. The walk stops at `known` values,
/// and leaves them out.
std::vector<int> needed_by(const Kernel& kernel, const std::vector<int>& outputs,
                           const std::vector<bool>& known);

}  // namespace frit::codegen
