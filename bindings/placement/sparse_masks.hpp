#pragma once

#include "ndarray/unresolved.hpp"

// A deferred selection works on all elements, and NumPy only on the chosen ones. That matters if
// few are chosen, and most on a CPU, so these find it out where more than a cheap pass is at stake.
namespace frit::python {

/// The share of true flags in a sample, if the key has a mask on the host.
std::optional<double> sample_mask_in(nb::handle key);

/// Notes the share that was `sampled`, or else counts a mask that has served many selections. It
/// can then be known to be sparse.
void note_selection_by(array::Mask& mask, std::optional<double> sampled);

/// Whether NumPy finds the little that this array of bools chooses from an array of that rank
/// sooner than a kernel does. False if that is not known.
bool is_sparse_mask(const Array& mask, int rank);

/// Whether it is quicker to resolve the selection than to pass over all elements, given the passes
/// so far, and that more are likely if it `is_named`. This waits for the count if the passes are
/// many, or `on_cpu` if there are several or the function is costly.
bool wastes_work(const array::Deferred& selection, bool is_named, bool on_cpu);

/// The same for an assignment on a CPU, which also leaves most lanes idle if the rows are short.
bool is_quicker_scattered(const array::Deferred& selection, const NDArray& target);

}  // namespace frit::python
