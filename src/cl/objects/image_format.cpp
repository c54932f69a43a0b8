#include "cl/objects/image_format.hpp"

#include "support/text.hpp"

namespace frit::cl {
namespace {

// The bytes of a whole pixel, or 0 where each channel has its own.
std::size_t packed_size(cl_channel_type type) {
    if (type == CL_UNORM_SHORT_565 || type == CL_UNORM_SHORT_555) return 2;
    return type == CL_UNORM_INT_101010 || type == CL_UNORM_INT_101010_2 ? 4 : 0;
}

[[noreturn]] void throw_unknown(const char* what, cl_uint value) {
    throw Error(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the call",
                text("{:#x} is no {}", value, what));
}

}  // namespace

std::size_t channel_count(const cl_image_format& format) {
    switch (format.image_channel_order) {
        case CL_R:
        case CL_A:
        case CL_DEPTH:
        case CL_INTENSITY:
        case CL_LUMINANCE: return 1;
        case CL_RG:
        case CL_RA:
        case CL_Rx: return 2;
        case CL_RGB:
        case CL_RGx:
        case CL_sRGB: return 3;
        case CL_RGBA:
        case CL_BGRA:
        case CL_ARGB:
        case CL_ABGR:
        case CL_RGBx:
        case CL_sRGBA:
        case CL_sBGRA:
        case CL_sRGBx: return 4;
        default: throw_unknown("channel order", format.image_channel_order);
    }
}

std::size_t channel_size(const cl_image_format& format) {
    if (const std::size_t packed = packed_size(format.image_channel_data_type)) return packed;
    switch (format.image_channel_data_type) {
        case CL_SNORM_INT8:
        case CL_UNORM_INT8:
        case CL_SIGNED_INT8:
        case CL_UNSIGNED_INT8: return 1;
        case CL_SNORM_INT16:
        case CL_UNORM_INT16:
        case CL_SIGNED_INT16:
        case CL_UNSIGNED_INT16:
        case CL_HALF_FLOAT: return 2;
        case CL_SIGNED_INT32:
        case CL_UNSIGNED_INT32:
        case CL_FLOAT: return 4;
        default: throw_unknown("channel type", format.image_channel_data_type);
    }
}

std::size_t pixel_size(const cl_image_format& format) {
    const std::size_t packed = packed_size(format.image_channel_data_type);
    return packed ? packed : channel_count(format) * channel_size(format);
}

Sizes shape_of(const cl_image_desc& image) {
    switch (image.image_type) {
        case CL_MEM_OBJECT_IMAGE1D_ARRAY: return {image.image_width, image.image_array_size};
        case CL_MEM_OBJECT_IMAGE2D: return {image.image_width, image.image_height};
        case CL_MEM_OBJECT_IMAGE2D_ARRAY:
            return {image.image_width, image.image_height, image.image_array_size};
        case CL_MEM_OBJECT_IMAGE3D:
            return {image.image_width, image.image_height, image.image_depth};
        default: return {image.image_width};
    }
}

}  // namespace frit::cl
