#pragma once

#include "placement/survey.hpp"

namespace frit::python {

struct HostOptions {
    Caller caller;
    Residence residence;
    bool wraps_scalars = false;  ///< as Frit's own, which the device would have given
    bool is_fallback = false;    ///< the device would have run it, had it been able to
    bool passes_frits = false;   ///< the arguments go as they are, to a library that holds them
    bool copies_kept = false;    ///< arrays that lend only copies do so even for a write
};

/// Lets NumPy run a call on the memory of Frit's arrays. Its results become Frit's, but for a
/// library.
nb::object call_on_host(const Routine& routine, const Call& call, const Survey& survey,
                        const HostOptions& options);

/// Warns that the device cannot do a routine's work, or raises, as `FRIT_FALLBACK` says. LAPACK is
/// no fallback where the device is a CPU, unless the work had to stay `on_device`.
void announce_fallback(const Routine& routine, bool on_device = false);

/// Tells this thread's call on the host, if there is one, that it has taken the number out of an
/// array that needs a gradient.
void note_conversion(Array& array);

}  // namespace frit::python
