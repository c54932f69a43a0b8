#pragma once

#include <cstddef>

#include "cl/context.hpp"

namespace frit::cl {

class Buffer : public Handle<cl_mem, &cl_icd_dispatch::clRetainMemObject,
                             &cl_icd_dispatch::clReleaseMemObject> {
public:
    Buffer() = default;
    Buffer(const Context& context, cl_mem_flags flags, std::size_t size);

    std::size_t size() const { return size_; }

private:
    std::size_t size_ = 0;
};

}  // namespace frit::cl
