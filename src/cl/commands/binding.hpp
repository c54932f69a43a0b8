#pragma once

#include "cl/building/program_core.hpp"

// These functions pass arguments to the driver's kernel. Hold the engine lock.
namespace frit::cl {

/// Passes a result of `check_argument` to the driver. An array is a null pointer until it is lent.
void apply(detail::KernelCore& kernel, cl_uint index, const Argument::Value& checked);

/// Passes all bound arguments to a driver's kernel that does not have them yet.
void apply_bound(detail::KernelCore& kernel);

/// Checks `given`, passes it to the driver and remembers it. After a failure the argument counts as
/// unset, so no launch uses an older value.
void bind(detail::KernelCore& kernel, cl_uint index, const Argument::Value& given);

bool is_released(const Argument::Value& bound);

/// Whether `bind` failed for this argument.
inline bool is_refused(const Argument::Value& bound) {
    return std::holds_alternative<detail::Foreign>(bound);
}

}  // namespace frit::cl
