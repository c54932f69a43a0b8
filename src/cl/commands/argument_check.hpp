#pragma once

#include "cl/building/program_core.hpp"

namespace frit::cl {

/// `given` as the driver is to get it: a number becomes the bytes of its parameter's type. Throws
/// `ArgumentError` if it does not suit. Reading a lazy scalar may release the engine lock.
Argument::Value check_argument(const detail::KernelCore& kernel, cl_uint index,
                               const Argument::Value& given);

/// "scale(): argument 2 (`float factor`)".
std::string name_argument(const Signature& signature, cl_uint index);

/// "a Buffer", "4 bytes".
std::string describe(const Argument::Value& given);

}  // namespace frit::cl
