#include "runtime/devices.hpp"

#include <tuple>

#include "support/settings.hpp"
#include "support/text.hpp"

namespace frit::runtime {
namespace {

const char* type_of(const cl::Device& device) {
    if (device.is(CL_DEVICE_TYPE_GPU)) return "gpu";
    return device.is(CL_DEVICE_TYPE_CPU) ? "cpu" : "accelerator";
}

// OpenCL 2.0 deprecated this query, so a driver may refuse it.
bool shares_host_memory(const cl::Device& device) {
    try {
        return device.info(CL_DEVICE_HOST_UNIFIED_MEMORY).as<cl_bool>() != 0;
    } catch (const cl::Error&) {
        return device.is(CL_DEVICE_TYPE_CPU);
    }
}

std::vector<DeviceInfo> list_devices() {
    std::vector<DeviceInfo> found;
    for (const cl::Platform& platform : cl::platforms()) {
        for (const cl::Device& device : platform.devices()) {
            if (!device.info(CL_DEVICE_AVAILABLE).as<cl_bool>()) continue;
            found.push_back({
                .device = device,
                .index = found.size(),
                .name = device.name(),
                .platform = platform.name(),
                .type = type_of(device),
                .memory = device.info(CL_DEVICE_GLOBAL_MEM_SIZE).as<cl_ulong>(),
                .compute_units = device.info(CL_DEVICE_MAX_COMPUTE_UNITS).as<cl_uint>(),
                .megahertz = device.info(CL_DEVICE_MAX_CLOCK_FREQUENCY).as<cl_uint>(),
                .shares_host_memory = shares_host_memory(device),
            });
        }
    }
    return found;
}

// Compute units do not compare across vendors, so a card with its own memory wins first.
auto strength(const DeviceInfo& info) {
    return std::tuple(info.type == "gpu", info.type == "cpu", !info.shares_host_memory,
                      info.compute_units * info.megahertz, info.memory);
}

bool matches(const DeviceInfo& info, const std::string& wish) {
    if (wish == "gpu" || wish == "cpu") return info.type == wish;
    return lowercase(info.name).find(wish) != std::string::npos ||
           lowercase(info.platform).find(wish) != std::string::npos;
}

}  // namespace

std::string DeviceInfo::describe() const {
    return text("{}: {} ({}, {}, {})", index, name, type, bytes_text(memory), platform);
}

const std::vector<DeviceInfo>& devices() {
    static const std::vector<DeviceInfo> found = list_devices();
    return found;
}

const DeviceInfo& choose_device(const std::vector<DeviceInfo>& among, std::string_view wish) {
    if (among.empty()) throw DeviceError(no_driver);
    const std::string wanted = lowercase(wish);
    const DeviceInfo* best = nullptr;
    std::string listing;
    for (const DeviceInfo& info : among) {
        if (wanted == std::to_string(info.index)) return info;
        if (matches(info, wanted) && (!best || strength(info) > strength(*best))) best = &info;
        listing += "\n  " + info.describe();
    }
    if (best) return *best;
    throw DeviceError(
        text("FRIT_DEVICE={} matches no device; give gpu, cpu, an index or part of a name:{}", wish,
             listing));
}

const DeviceInfo& default_device() {
    static const DeviceInfo& chosen = choose_device(devices(), setting("FRIT_DEVICE").value_or(""));
    return chosen;
}

}  // namespace frit::runtime

frit::cl::Device frit::cl::default_device() { return runtime::default_device().device; }
