#include "runtime/devices.hpp"

#include <algorithm>
#include <tuple>

#include "cl/driver/quirks.hpp"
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

std::optional<std::array<cl_uint, 4>> pci_address_of(const cl::Device& device) {
    constexpr cl_device_info pci_bus_info = 0x410F;
    if (!device.has_extension("cl_khr_pci_bus_info")) return std::nullopt;
    return device.info(pci_bus_info).as<std::array<cl_uint, 4>>();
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
                .has_float64 = device.has_extension("cl_khr_fp64"),
                .lack = lack_of(device),
                .vendor = device.info(CL_DEVICE_VENDOR_ID).as<cl_uint>(),
                .pci_address = pci_address_of(device),
            });
        }
    }
    return found;
}

// Such a driver serves many makers' hardware through another interface, and is slower for it.
bool has_generic_driver(const DeviceInfo& info) {
    const std::string platform = lowercase(info.platform);
    return is_among(platform, "rusticl clover openclon12 clvk") ||
           (info.type == "gpu" && platform.starts_with("portable"));
}

bool may_be_same_hardware(const DeviceInfo& one, const DeviceInfo& other) {
    if (one.type != other.type) return false;
    if (one.pci_address && other.pci_address) return one.pci_address == other.pci_address;
    return one.type == "cpu" || one.vendor == other.vendor;
}

bool has_better_driver(const DeviceInfo& info, const std::vector<DeviceInfo>& among) {
    return has_generic_driver(info) && std::ranges::any_of(among, [&](const DeviceInfo& other) {
               return other.lack.empty() && !has_generic_driver(other) &&
                      may_be_same_hardware(info, other);
           });
}

// Compute units do not compare across vendors, so they count only among devices that are alike.
auto strength(const DeviceInfo& info, const std::vector<DeviceInfo>& among) {
    return std::tuple(info.lack.empty(), info.type == "gpu", info.type == "cpu",
                      !has_better_driver(info, among), !info.shares_host_memory, info.has_float64,
                      info.compute_units * info.megahertz, info.memory);
}

bool matches(const DeviceInfo& info, const std::string& wish) {
    if (wish == "gpu" || wish == "cpu") return info.type == wish;
    if (wish == "pocl" && cl::vendor_of(info.platform) == cl::Vendor::pocl) return true;
    return lowercase(info.name).find(wish) != std::string::npos ||
           lowercase(info.platform).find(wish) != std::string::npos;
}

}  // namespace

std::string_view lack_of(const cl::Device& device) {
    const std::string version = device.info(CL_DEVICE_VERSION).text();
    if (version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1"))
        return "its driver is older than OpenCL 1.2";
    if (device.is(CL_DEVICE_TYPE_CPU) && cl::Quirks::of(device).has(cl::Quirk::ends_long_loops))
        return "its driver cuts long loops short, which Mesa 25 does not";
    if (!device.info(CL_DEVICE_COMPILER_AVAILABLE).as<cl_bool>()) return "it has no compiler";
    if (!device.info(CL_DEVICE_ENDIAN_LITTLE).as<cl_bool>()) return "it is big-endian";
    const bool has_long = device.info(CL_DEVICE_PROFILE).text() == "FULL_PROFILE" ||
                          device.has_extension("cles_khr_int64");
    return has_long ? "" : "it has no 64-bit integers";
}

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
        if (matches(info, wanted) && (!best || strength(info, among) > strength(*best, among)))
            best = &info;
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
