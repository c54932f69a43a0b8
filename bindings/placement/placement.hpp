#pragma once

#include <cstdint>

#include "bindings.hpp"

// The settings and the facts of the process that decide where work may run.
namespace frit::python {

/// Work on this many elements goes to the device without having to earn that first.
inline constexpr std::int64_t large_work = 1 << 19;

/// Whether `FRIT_PLACE` is `device`.
bool places_all_on_device();

/// For a program that has asked for the device: from now on, builds are not rationed.
void always_fuse();

/// False in a forked child, and without a device that can run arrays, of which the first call
/// warns.
bool device_is_usable();

/// Whether `import numpy` gives Frit, as under `python -m frit`.
bool stands_in_for_numpy();

/// Whether NumPy's error state asks for more than its default warnings, which no kernel can give.
bool watches_float_errors();

/// While it lives, NumPy ignores floating-point errors, as kernels do.
class IgnoredFloatErrors {
public:
    IgnoredFloatErrors();
    ~IgnoredFloatErrors();
    IgnoredFloatErrors(const IgnoredFloatErrors&) = delete;
    IgnoredFloatErrors& operator=(const IgnoredFloatErrors&) = delete;

private:
    nb::object token_;
};

void bind_placement(nb::module_& module);

}  // namespace frit::python
