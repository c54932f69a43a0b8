#pragma once

#include <string>
#include <vector>

#include "cl/device.hpp"

namespace frit::cl {

class Platform {
public:
    explicit Platform(cl_platform_id raw) : raw_(raw) {}
    explicit Platform(const Device& device)
        : raw_(device.info<cl_platform_id>(CL_DEVICE_PLATFORM)) {}

    cl_platform_id get() const { return raw_; }
    bool operator==(const Platform&) const = default;

    std::string text_info(cl_platform_info name) const;
    std::string name() const { return text_info(CL_PLATFORM_NAME); }

    /// Empty for a driver that is installed without its hardware.
    std::vector<Device> devices() const;

private:
    cl_platform_id raw_;
};

}  // namespace frit::cl
