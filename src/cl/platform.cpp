#include "cl/platform.hpp"

namespace frit::cl {

std::string Platform::text_info(cl_platform_info name) const {
    return query_text("clGetPlatformInfo", api(raw_).clGetPlatformInfo, raw_, name);
}

std::vector<Device> Platform::devices() const {
    const auto list = api(raw_).clGetDeviceIDs;
    cl_uint count = 0;
    if (list(raw_, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
    std::vector<cl_device_id> ids(count);
    check(list(raw_, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr), "clGetDeviceIDs");
    return {ids.begin(), ids.end()};
}

}  // namespace frit::cl
