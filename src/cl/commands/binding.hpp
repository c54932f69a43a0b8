#pragma once

#include "cl/building/program_core.hpp"

// Giving arguments to the driver's kernel. Hold the engine lock.
namespace frit::cl {

/// `checked` comes from `check_argument`. An array is a null pointer until it is lent.
void apply(detail::KernelCore& kernel, cl_uint index, const Argument::Value& checked);

/// Applies all that is bound, to a driver's kernel that does not have it yet.
void apply_bound(detail::KernelCore& kernel);

/// Checks, applies and keeps `given`. After a failure no launch runs on an older argument.
void bind(detail::KernelCore& kernel, cl_uint index, const Argument::Value& given);

bool is_released(const Argument::Value& bound);

/// Whether `bind` failed for this one.
inline bool is_refused(const Argument::Value& bound) {
    return std::holds_alternative<detail::Foreign>(bound);
}

}  // namespace frit::cl
