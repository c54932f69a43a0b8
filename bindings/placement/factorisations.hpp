#pragma once

#include "placement/routine.hpp"

// Where the calls that `Routine::factorises` run.
namespace frit::python {

inline constexpr std::string_view eliminating =
    "linalg.cholesky linalg.det linalg.inv linalg.slogdet linalg.solve";

/// Whether an operand's matrices are too large for one work-item. On a CPU, LAPACK is then quicker.
bool has_large_matrices(const Call& call);

/// For arrays that may lie on either side: whether LAPACK takes the call, whatever else the work
/// there would cost. This counts what a GPU would have gained.
bool prefers_lapack(const Routine& routine, const Call& call);

}  // namespace frit::python
