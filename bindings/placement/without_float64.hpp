#pragma once

#include "placement/routine.hpp"

// On a device without float64, the calls that need it run on the host. The engine itself finds out
// which those are, by throwing `NoFloat64` as the call is recorded.
namespace frit::python {

/// Whether the call has an operand of float64 or complex128, or is like one that
/// `note_float64_call` was given. Trying such a call on the device would only copy its operands
/// there and back.
bool is_known_to_need_float64(const Routine& routine, const Call& call);

/// Call this before a call goes to the host for its float64. The first time, it tells the user.
void note_float64_call(const Routine& routine, const Call& call, array::Engine& engine);

/// While it lives, this says whether the call that is running on the device can still go to the
/// host as a whole. If it can, the calls that it is composed of pass `NoFloat64` on to it.
class HostWayOut {
public:
    explicit HostWayOut(bool exists);
    ~HostWayOut();
    HostWayOut(const HostWayOut&) = delete;
    HostWayOut& operator=(const HostWayOut&) = delete;

    static bool exists();

private:
    bool outer_;
};

}  // namespace frit::python
