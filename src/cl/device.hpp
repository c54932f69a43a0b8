#pragma once

#include <string>
#include <string_view>

#include "cl/info.hpp"

namespace frit::cl {

class Device {
public:
    explicit Device(cl_device_id raw) : raw_(raw) {}

    cl_device_id get() const { return raw_; }
    bool operator==(const Device&) const = default;

    template <class T>
    T info(cl_device_info name) const {
        return query<T>("clGetDeviceInfo", api(raw_).clGetDeviceInfo, raw_, name);
    }
    std::string text_info(cl_device_info name) const;

    std::string name() const { return text_info(CL_DEVICE_NAME); }
    bool is(cl_device_type type) const { return info<cl_device_type>(CL_DEVICE_TYPE) & type; }
    bool has_extension(std::string_view extension) const;

private:
    cl_device_id raw_;
};

}  // namespace frit::cl
