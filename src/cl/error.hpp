#pragma once

#include <string>
#include <string_view>

#include "cl/api.hpp"
#include "frit/error.hpp"

namespace frit::cl {

/// "CL_INVALID_VALUE", or the number where OpenCL has no name for it.
std::string status_name(cl_int status);

/// A call that the driver refused.
class Error : public DeviceError {
public:
    Error(cl_int status, std::string_view routine, std::string_view detail = {});

    cl_int status() const { return status_; }
    bool out_of_memory() const;

private:
    cl_int status_;
};

inline void check(cl_int status, std::string_view routine) {
    if (status != CL_SUCCESS) throw Error(status, routine);
}

}  // namespace frit::cl
