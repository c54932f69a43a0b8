#pragma once

#include "cl/building/program_core.hpp"

namespace frit::cl {

/// Converts `given` to what the driver gets: a number becomes the bytes of its parameter's type.
/// Throws `ArgumentError` if it does not suit the parameter. Reading a lazy scalar may release the
/// engine lock.
Argument::Value check_argument(const detail::KernelCore& kernel, cl_uint index,
                               const Argument::Value& given);

/// Names an argument for an error, as in "scale(): argument 2 (`float factor`)".
std::string name_argument(const Signature& signature, cl_uint index);

/// Describes a value for an error, as in "a Buffer" or "4 bytes".
std::string describe(const Argument::Value& given);

}  // namespace frit::cl
