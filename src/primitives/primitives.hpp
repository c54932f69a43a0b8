#pragma once

#include <optional>

#include "array/core/ndarray.hpp"

// Each primitive has one file in this folder, and its function here. They are lazy, and check
// little: NumPy's rules for dtypes, axes and errors are the business of `src/numpy/`.
namespace frit::array {

/// The running fold of real numbers along an axis. Only a running sum has a gradient.
NDArray scan(Op op, const NDArray& array, int axis);

struct Sorted {
    NDArray values;
    NDArray order;  ///< where along the axis each value came from
};
/// A stable sort of real numbers along the last axis, with NaN last. The order is int32 where that
/// is enough, and costs nothing if it is dropped.
Sorted sort_rows(const NDArray& rows);

/// For each needle, counts the elements of a sorted vector that are below it, or with `right` not
/// above it. Both arrays have the same real dtype.
NDArray search(const NDArray& sorted, const NDArray& needles, bool right);

/// The elements in C order where a mask of the same shape is true. The size of the result depends
/// on the data, so this waits for the count.
NDArray compact(const NDArray& array, const NDArray& mask);
/// The positions in C order of the elements that are not zero. This too waits for the count.
NDArray flat_nonzero(const NDArray& array);

/// A mask whose true elements have been counted, so that selecting by it needs no further wait.
struct CountedMask {
    NDArray mask;  ///< from the start of its value
    NDArray ends;  ///< the count up to the end of each chunk
    std::int64_t count;
};

CountedMask count_true(const NDArray& array);
NDArray compact(const NDArray& array, const CountedMask& counted);
NDArray flat_nonzero(const CountedMask& counted);

/// A *place* is the position of an element in an array's cell. Returns the places of `layout` in
/// the cell of `array`, as int64.
NDArray places_of(const NDArray& array, const Layout& layout);
/// The elements at these places. A place outside the cell gives some element. `row` is the promise
/// that `scatter` takes, for the gradient.
NDArray gather(const NDArray& array, const NDArray& places, std::int64_t row = 1);
/// Writes `values`, which have the target's dtype and broadcast to `places`, in C order. If a place
/// repeats, the last value stays, or with `op` each is folded in. Negative places are skipped.
/// Sums may be taken in another order, which is the same in every run. The places may have any
/// integer dtype. The caller may promise that they come in rows of `row` distinct places, of which
/// any two are equal or have no place in common.
void scatter(const NDArray& target, const NDArray& places, const NDArray& values,
             std::optional<Op> op = std::nullopt, bool are_distinct = false, std::int64_t row = 1);

/// Whether `add_to_bins` can take that many bins and keys.
bool fits_bins(std::int64_t bins, std::int64_t keys);
/// Whether it is also quicker than a scatter that keeps NumPy's order.
bool suits_bins(const NDArray& totals, std::int64_t keys);
/// Returns the real vector `totals` with each value added to the bin of its key. `values` have the
/// same dtype, and there is one for each key or one for all. A key is the number of its bin, or
/// else lies between two `edges`, whose dtype must hold it and may not be a half. The last bin
/// includes its upper edge. Keys of no bin are skipped. There is no gradient.
NDArray add_to_bins(const NDArray& totals, const NDArray& keys, const NDArray& values,
                    const std::optional<NDArray>& edges = std::nullopt);

/// The forward Fourier transform of complex numbers along each of these axes.
NDArray fourier_over(const NDArray& array, const Dims& axes);
/// Whether the next two take real signals of this length.
bool has_real_transform(std::int64_t length);
/// The first half of the spectrum of each row.
NDArray spectra_of_rows(const NDArray& rows);
/// The inverse of that, times the rows' length.
NDArray rows_from_spectra(const NDArray& spectra);

enum class Distribution : std::uint8_t {
    log_gamma,  ///< of a shape: the logarithm of a gamma variate
    binomial,   ///< of a count and a probability
    poisson,    ///< of a mean
};
/// One variate for each element of the parameters, which are valid float64 of one shape.
NDArray sample(Distribution distribution, std::uint64_t key, const NDArray& first,
               const NDArray& second);

/// A plan uses tensor cores only once a probe has shown that they work. This runs the probes for a
/// product of that many terms. Hold the engine lock.
void probe_tensor_cores(Engine& engine, DType multiplied, std::int64_t terms);

enum class Padding : std::uint8_t {
    none,
    /// Each -0 of the second factor is left out of the sums. That differs from multiplying by zero
    /// only if the other factor is infinite or NaN. This is for real floats, and has no gradient.
    negative_zeros,
};
/// `(first * second).sum(axes)` in C order, of arrays of one rank that broadcast. Nothing is
/// unfolded, so a factor may be a view of windows.
NDArray contract(const NDArray& first, const NDArray& second, Axes axes,
                 Padding padding = Padding::none);

}  // namespace frit::array
