// Reductions of a deferred selection. Each replaces the elements that are not chosen by a neutral
// one, with a `where`, so that NaN among them cannot leak.

#include <cmath>

#include "array/algebra.hpp"
#include "numpy/deferred.hpp"
#include "numpy/folds.hpp"

namespace frit::array {
namespace {

// The element that loses against every other one.
Number weakest(Summary extreme, DType dtype) {
    const bool is_least = extreme == Summary::max;
    if (dtype == DType::bool_) return !is_least;
    if (graph::is_floating(dtype)) return is_least ? -HUGE_VAL : HUGE_VAL;
    const int spare_bits = 64 - 8 * graph::size_of(dtype);
    if (graph::is_unsigned(dtype)) return is_least ? 0 : UINT64_MAX >> spare_bits;
    return (is_least ? INT64_MIN : INT64_MAX) >> spare_bits;
}

class Summariser {
public:
    /// `axes` are those of the selection, and include its first.
    Summariser(const Deferred& selection, Axes axes)
        : all_(selection.all_elements()),
          flags_(selection.mask()->flags()),
          mask_(selection.mask()->over(all_.rank())),
          axes_((axes >> 1) << flags_.rank() | graph::all_axes(flags_.rank())),
          per_flag_(select(selection.row_shape(), axes >> 1).product()) {}

    NDArray summarise(Summary summary, const Over& over, double ddof) const {
        switch (summary) {
            case Summary::sum: return fold("add", all_, over.dtype);
            case Summary::prod: return fold("multiply", all_, over.dtype);
            case Summary::any: return fold("logical_or", all_);
            case Summary::all: return fold("logical_and", all_);
            case Summary::count_nonzero: return fold("add", as_dtype(all_, DType::bool_));
            case Summary::max: return extreme("maximum", summary);
            case Summary::min: return extreme("minimum", summary);
            case Summary::mean: return average(all_, count(), average_dtype(all_, over), 0);
            case Summary::var: return variance(average_dtype(all_, over), ddof);
            case Summary::std: break;
        }
        return root_of_squares(variance(average_dtype(all_, over), ddof));
    }

private:
    NDArray fold(Op op, const NDArray& array, std::optional<DType> dtype = std::nullopt) const {
        Fold how;
        how.axes = select(c_order(all_.rank()), axes_);
        how.dtype = dtype;
        how.where = mask_;
        return reduce(op, array, how);
    }

    NDArray extreme(Op op, Summary summary) const {
        return reduce_over(op, where(mask_, all_, weakest(summary, all_.dtype())), axes_);
    }

    NDArray count() const { return per_flag_ == 1 ? sum(flags_, {}) : sum(flags_, {}) * per_flag_; }

    NDArray average(const NDArray& array, const NDArray& count, DType dtype, double ddof) const {
        const DType wide = graph::widened(dtype);
        const NDArray total = fold("add", array, wide);
        const NDArray all = as_dtype(count, graph::part_of(wide));
        return as_dtype(total / (ddof == 0 ? all : apply("maximum", {all - ddof, 0})), dtype);
    }

    NDArray variance(DType dtype, double ddof) const {
        const NDArray chosen = count();
        const NDArray mean = with_unit_axes(average(all_, chosen, dtype, 0), axes_, all_.rank());
        return average(squared_size(all_ - mean), chosen, graph::part_of(dtype), ddof);
    }

    const NDArray& all_;
    const NDArray& flags_;
    NDArray mask_;
    Axes axes_;              ///< of `all_`
    std::int64_t per_flag_;  ///< how many elements each true flag adds to each result
};

bool is_average(Summary summary) {
    return summary == Summary::mean || summary == Summary::var || summary == Summary::std;
}

bool is_extreme(Summary summary) { return summary == Summary::max || summary == Summary::min; }

}  // namespace

std::optional<NDArray> summarise(Summary summary, const Deferred& selection, const Over& over,
                                 double ddof) {
    const int rank = selection.rank();
    const Axes axes = over.axes ? normal_axes(*over.axes, rank) : graph::all_axes(rank);
    const DType dtype = over.dtype.value_or(selection.dtype());
    // A complex 1 is not neutral beside an infinite factor, and no kernel orders complex numbers.
    const bool lacks_neutral =
        graph::is_complex(dtype) && (summary == Summary::prod || is_extreme(summary));
    const bool rounds = is_average(summary) && over.dtype && !graph::is_inexact(dtype);
    if (!graph::contains(axes, 0) || lacks_neutral || rounds) return std::nullopt;
    selection.count_pass();
    NDArray result = Summariser(selection, axes).summarise(summary, over, ddof);
    if (over.keepdims) result = with_unit_axes(result, axes, rank);
    return std::move(result).as_result();
}

bool may_be_of_too_few(Summary summary, DType dtype, const Number& result) {
    if (is_extreme(summary)) return result.real() == weakest(summary, dtype).real();
    return is_average(summary) && !std::isfinite(result.real());
}

}  // namespace frit::array
