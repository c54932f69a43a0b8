#include "frit/cl/device.hpp"

#include "cl/driver/info.hpp"
#include "support/text.hpp"

namespace frit::cl {

// Only sub-devices are reference-counted. A driver of OpenCL 1.1 lacks the calls for that.
Device::Device(cl_device_id raw, bool retain) : raw_(raw) {
    cl_device_id parent = nullptr;
    if (raw) {
        api(raw).clGetDeviceInfo(raw, CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id),
                                 static_cast<void*>(&parent), nullptr);
    }
    if (parent) counted_ = detail::Handle(raw, retain);
}

Info Device::info(cl_device_info name) const {
    return ask("clGetDeviceInfo", api(raw_).clGetDeviceInfo, raw_, name);
}

Platform Device::platform() const {
    return Platform(info(CL_DEVICE_PLATFORM).as<cl_platform_id>());
}

std::string Device::name() const { return std::string(trim(info(CL_DEVICE_NAME).text())); }

bool Device::is(cl_device_type type) const {
    return (info(CL_DEVICE_TYPE).as<cl_device_type>() & type) != 0;
}

bool Device::has_extension(std::string_view extension) const {
    const std::string listed = text(" {} ", info(CL_DEVICE_EXTENSIONS).text());
    return listed.find(text(" {} ", extension)) != std::string::npos;
}

std::vector<Device> Device::partition(std::vector<cl_device_partition_property> properties) const {
    const auto split = FRIT_CL_SINCE(120, platform().version(), raw_, clCreateSubDevices);
    properties.insert(properties.end(), {0, 0});  // a list of counts needs a second zero
    cl_uint count = 0;
    check(split(raw_, properties.data(), 0, nullptr, &count), "clCreateSubDevices");
    std::vector<cl_device_id> ids(count);
    check(split(raw_, properties.data(), count, ids.data(), nullptr), "clCreateSubDevices");
    std::vector<Device> parts;
    parts.reserve(count);
    for (cl_device_id id : ids) parts.emplace_back(id, false);
    return parts;
}

std::pair<std::uint64_t, std::uint64_t> Device::timers() const {
    cl_ulong device = 0;
    cl_ulong host = 0;
    const auto read = FRIT_CL_SINCE(210, platform().version(), raw_, clGetDeviceAndHostTimer);
    check(read(raw_, &device, &host), "clGetDeviceAndHostTimer");
    return {device, host};
}

std::uint64_t Device::host_timer() const {
    cl_ulong host = 0;
    check(FRIT_CL_SINCE(210, platform().version(), raw_, clGetHostTimer)(raw_, &host),
          "clGetHostTimer");
    return host;
}

}  // namespace frit::cl
