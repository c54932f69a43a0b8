#include "cl/context.hpp"

#include <array>

#include "cl/platform.hpp"

namespace frit::cl {
namespace {

cl_context create(const Device& device) {
    const auto platform = reinterpret_cast<cl_context_properties>(Platform(device).get());
    const std::array<cl_context_properties, 3> properties{CL_CONTEXT_PLATFORM, platform, 0};
    cl_device_id id = device.get();
    cl_int status = CL_SUCCESS;
    cl_context raw = api(id).clCreateContext(properties.data(), 1, &id, nullptr, nullptr, &status);
    if (status != CL_SUCCESS) throw Error(status, "clCreateContext", device.name());
    return raw;
}

}  // namespace

Context::Context(const Device& device) : Handle(create(device)) {}

}  // namespace frit::cl
