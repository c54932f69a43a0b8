#pragma once

#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "numpy/masks.hpp"
#include "numpy/reductions.hpp"

namespace frit::array {

/// A *deferred selection*: `array[mask]`, or an elementwise function of such selections, for which
/// the mask has not had to be counted. It holds the function of *all* elements, chosen or not, so
/// assigning or reducing it fuses like any other work. Its elements are fixed, and have no
/// gradient.
class Deferred {
public:
    using Operand = std::variant<const Deferred*, NDArray, Number>;

    /// The first axes of `array` are those of the mask.
    Deferred(std::shared_ptr<Mask> mask, const NDArray& array);

    /// At least one operand is deferred. Gives nothing if they must be resolved for the operation.
    static std::optional<Deferred> apply(Op op, std::span<const Operand> operands);
    Deferred cast_to(DType dtype) const;

    /// Whether `target[flags] = *this` writes each element to the place that it was chosen from.
    bool lines_up_with(const NDArray& target, const NDArray& flags) const;
    /// Both make that assignment: one by a pass over all elements, and one by resolving.
    void assign_to(const NDArray& target) const;
    void scatter_to(const NDArray& target) const;

    /// The selection as a new array. This waits for the count, and then computes the function only
    /// on the chosen elements.
    NDArray resolve() const;

    const std::shared_ptr<Mask>& mask() const { return mask_; }
    /// Those that are not chosen may be anything, such as NaN.
    const NDArray& all_elements() const { return all_; }
    DType dtype() const { return all_.dtype(); }
    int rank() const { return all_.rank() - mask_->flags().rank() + 1; }
    /// The extents after the first.
    Dims row_shape() const;
    /// This waits for the count.
    Dims shape() const;
    /// Of the function for one element, in additions.
    int cost() const;
    /// Of the arrays that it keeps alive, whether they are stored yet or not.
    std::int64_t held_bytes() const;
    /// Whether one of the selections that it is made of has already been stored.
    bool is_partly_resolved() const;
    /// How many reductions have passed over one of those selections, at most.
    int passes() const;
    void count_pass() const;

private:
    struct Operation;
    using Operations = std::vector<std::shared_ptr<const Operation>>;

    Deferred(std::shared_ptr<Mask> mask, NDArray all, Operations operations)
        : mask_(std::move(mask)), all_(std::move(all)), operations_(std::move(operations)) {}

    static Deferred record(Op op, DType cast, std::span<const Operand> operands);

    std::shared_ptr<Mask> mask_;
    NDArray all_;
    Operations operations_;  ///< each comes after those that it uses, and the last gives the result
};

/// The reductions that need no selection.
enum class Summary : std::uint8_t { sum, prod, max, min, any, all, count_nonzero, mean, var, std };

/// Gives nothing if the selection must be resolved, as for a reduction that keeps its first axis.
/// Where NumPy would raise or warn because too few elements are chosen, the result is some number.
std::optional<NDArray> summarise(Summary summary, const Deferred& selection, const Over& over,
                                 double ddof);

/// False if this result of `summarise` proves that enough elements were chosen.
bool may_be_of_too_few(Summary summary, DType dtype, const Number& result);

}  // namespace frit::array
