#pragma once

#include "ndarray/unresolved.hpp"

// A deferred selection works on all elements, and NumPy only on the chosen ones. On a GPU that
// never matters. On a CPU it does if few are chosen, so these find that out where much is at stake.
namespace frit::python {

/// Counts a mask that has served many selections. It can then be known to be sparse.
void note_selection_by(array::Mask& mask);

/// Whether NumPy finds the few elements that this array of bools chooses sooner than a kernel
/// passes over all. False if that is not known.
bool is_sparse_mask(const Array& mask);

/// Whether it is quicker to compute a costly function only on the chosen elements. This waits for
/// the count unless the function is cheap.
bool wastes_work(const array::Deferred& selection);

}  // namespace frit::python
