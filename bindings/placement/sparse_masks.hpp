#pragma once

#include "ndarray/unresolved.hpp"

// A deferred selection works on all elements, and NumPy only on the chosen ones. That matters if
// few are chosen, and most on a CPU, so these find it out where more than a cheap pass is at stake.
namespace frit::python {

/// Counts a mask that has served many selections. It can then be known to be sparse.
void note_selection_by(array::Mask& mask);

/// Whether NumPy finds the few elements that this array of bools chooses sooner than a kernel
/// passes over all. False if that is not known.
bool is_sparse_mask(const Array& mask);

/// Whether it is quicker to resolve the selection than to pass over all elements, given the passes
/// so far. This waits for the count if those are many, or `on_cpu` if the function is costly.
bool wastes_work(const array::Deferred& selection, bool on_cpu);

/// The same for an assignment on a CPU, which also leaves most lanes idle if the rows are short.
bool is_quicker_scattered(const array::Deferred& selection, const NDArray& target);

}  // namespace frit::python
