#include "cl/driver/info.hpp"
#include "frit/cl/device.hpp"
#include "support/text.hpp"

namespace frit::cl {

Info Platform::info(cl_platform_info name) const {
    return ask("clGetPlatformInfo", api(raw_).clGetPlatformInfo, raw_, name);
}

std::string Platform::name() const { return std::string(trim(info(CL_PLATFORM_NAME).text())); }

int Platform::version() const {
    const std::string version = info(CL_PLATFORM_VERSION).text();  // "OpenCL 1.2 ..."
    if (!version.starts_with("OpenCL ") || version.size() < 10) return 100;
    return (version[7] - '0') * 100 + (version[9] - '0') * 10;
}

std::vector<Device> Platform::devices(cl_device_type type) const {
    const auto list = api(raw_).clGetDeviceIDs;
    cl_uint count = 0;
    const cl_int status = list(raw_, type, 0, nullptr, &count);
    if (status == CL_INVALID_DEVICE_TYPE) throw Error(status, "clGetDeviceIDs");
    if (status != CL_SUCCESS || count == 0) return {};
    std::vector<cl_device_id> ids(count);
    check(list(raw_, type, count, ids.data(), nullptr), "clGetDeviceIDs");
    return {ids.begin(), ids.end()};
}

void Platform::unload_compiler() const {
    check(FRIT_CL_SINCE(120, version(), raw_, clUnloadPlatformCompiler)(raw_),
          "clUnloadPlatformCompiler");
}

}  // namespace frit::cl
