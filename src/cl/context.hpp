#pragma once

#include "cl/device.hpp"
#include "cl/handle.hpp"

namespace frit::cl {

class Context : public Handle<cl_context, &cl_icd_dispatch::clRetainContext,
                              &cl_icd_dispatch::clReleaseContext> {
public:
    explicit Context(const Device& device);
};

}  // namespace frit::cl
