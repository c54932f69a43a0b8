#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/cl.h>

#include <string>
#include <string_view>

#include "frit/error.hpp"

namespace frit::cl {

/// A call that the driver refused, or that Frit rejected before it reached the driver.
class Error : public DeviceError {
public:
    Error(cl_int status, std::string_view routine, std::string_view detail = {});

    cl_int status() const { return status_; }
    const std::string& routine() const { return routine_; }
    bool out_of_memory() const;

protected:
    Error(const std::string& message, cl_int status, std::string_view routine);

private:
    cl_int status_;
    std::string routine_;
};

/// An argument that does not suit a kernel's parameter.
class ArgumentError : public Error {
public:
    ArgumentError(cl_int status, const std::string& message)
        : Error(message, status, "clSetKernelArg") {}
};

/// A number beyond the range of its parameter's type.
class ArgumentOverflow : public ArgumentError {
public:
    explicit ArgumentOverflow(const std::string& message)
        : ArgumentError(CL_INVALID_ARG_VALUE, message) {}
};

}  // namespace frit::cl
