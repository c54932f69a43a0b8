#pragma once

#include <cstddef>
#include <string>

#include "cl/buffer.hpp"
#include "cl/program.hpp"

namespace frit::cl {

/// Copies share their arguments, so setting them and launching is for one thread at a time.
class Kernel : public Handle<cl_kernel, &cl_icd_dispatch::clRetainKernel,
                             &cl_icd_dispatch::clReleaseKernel> {
public:
    Kernel() = default;
    Kernel(const Program& program, std::string name);

    const std::string& name() const { return name_; }

    void set_argument(cl_uint index, const void* value, std::size_t size) const;
    void set_argument(cl_uint index, const Buffer& buffer) const;

private:
    std::string name_;
};

}  // namespace frit::cl
