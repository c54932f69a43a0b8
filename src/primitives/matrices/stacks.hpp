#pragma once

#include "primitives/matrices/matrices.hpp"
#include "primitives/primitive.hpp"

// What the primitives on stacks of small matrices share.
namespace frit::array {

/// The shape and dtype of a stack.
struct Stack {
    explicit Stack(const Spec& spec);

    /// A result with these extents for each matrix, of the stack's dtype or of its real dtype.
    Spec with(const Dims& extents) const;
    Spec reals_with(const Dims& extents) const;
    Spec mask() const { return {DType::bool_, leading}; }

    /// The macros that stacks.cl needs, with `N` as the number of rows, and then `others`.
    std::string preamble(const Launches& launches, const std::string& others = {}) const;
    /// For a kernel that makes about this many passes of elimination over each matrix.
    kernels::Amount amount(const Launches& launches, int passes) const;
    std::int64_t count() const { return leading.product(); }

    DType dtype;
    Dims leading;
    std::int64_t rows;
    std::int64_t columns;
};

}  // namespace frit::array
