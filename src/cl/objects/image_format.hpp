#pragma once

#include "cl/driver/api.hpp"
#include "frit/cl/sizes.hpp"

namespace frit::cl {

// These throw for values that OpenCL does not have.
std::size_t channel_count(const cl_image_format& format);
/// The bytes of one channel, or of the whole pixel if the channels are packed together.
std::size_t channel_size(const cl_image_format& format);
std::size_t pixel_size(const cl_image_format& format);

inline bool is_image(cl_mem_object_type type) {
    return type != CL_MEM_OBJECT_BUFFER && type != CL_MEM_OBJECT_PIPE;
}

/// See `Image::shape`.
Sizes shape_of(const cl_image_desc& image);

}  // namespace frit::cl
