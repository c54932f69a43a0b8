#include "cl/device.hpp"

namespace frit::cl {

std::string Device::text_info(cl_device_info name) const {
    return query_text("clGetDeviceInfo", api(raw_).clGetDeviceInfo, raw_, name);
}

bool Device::has_extension(std::string_view extension) const {
    const std::string listed = text(" {} ", text_info(CL_DEVICE_EXTENSIONS));
    return listed.find(text(" {} ", extension)) != std::string::npos;
}

}  // namespace frit::cl
