#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "frit/cl/info.hpp"
#include "frit/cl/object.hpp"

namespace frit::cl {

class Device;

class Platform {
public:
    explicit Platform(cl_platform_id raw) : raw_(raw) {}

    cl_platform_id get() const { return raw_; }
    bool operator==(const Platform&) const = default;

    Info info(cl_platform_info name) const;
    std::string name() const;
    /// 120 for OpenCL 1.2.
    int version() const;

    /// Empty for a driver that is installed without its hardware.
    std::vector<Device> devices(cl_device_type type = CL_DEVICE_TYPE_ALL) const;
    void unload_compiler() const;

private:
    cl_platform_id raw_;
};

class Device {
public:
    /// Without `retain` it takes over the caller's reference to a sub-device.
    explicit Device(cl_device_id raw, bool retain = true);

    cl_device_id get() const { return raw_; }
    bool operator==(const Device& other) const { return raw_ == other.raw_; }

    Info info(cl_device_info name) const;
    Platform platform() const;
    std::string name() const;
    bool is(cl_device_type type) const;
    bool has_extension(std::string_view extension) const;

    /// Splits the device into sub-devices. The list of properties needs no closing zero.
    std::vector<Device> partition(std::vector<cl_device_partition_property> properties) const;

    /// The device's clock and the host's, in nanoseconds.
    std::pair<std::uint64_t, std::uint64_t> timers() const;
    std::uint64_t host_timer() const;

private:
    cl_device_id raw_;
    detail::Handle<cl_device_id> counted_;  ///< of a sub-device
};

/// The platforms that the system's loader lists, in its order, then NVIDIA's if it is installed
/// but unlisted. Without a loader, those of the vendor files. The first call loads the drivers.
const std::vector<Platform>& platforms();

/// The device that Frit's arrays use: the one that `FRIT_DEVICE` chooses, else the strongest.
Device default_device();

}  // namespace frit::cl
