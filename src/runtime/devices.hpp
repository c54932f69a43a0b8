#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frit/cl/device.hpp"

namespace frit::runtime {

inline constexpr const char* no_driver =
    "no OpenCL device was found. Install your GPU vendor's OpenCL driver, or PoCL to run on the "
    "CPU: `sudo apt-get install pocl-opencl-icd` on Debian and Ubuntu, `sudo dnf install pocl` on "
    "Fedora, `conda install -c conda-forge pocl` with conda. Frit's extra `cpu` brings "
    "Intel's CPU driver through pip";

/// What users see of a device, and what the choice among devices looks at.
struct DeviceInfo {
    cl::Device device{nullptr};
    std::size_t index = 0;
    std::string name;
    std::string platform;
    std::string type;  ///< "gpu", "cpu" or "accelerator"
    std::uint64_t memory = 0;
    std::uint64_t compute_units = 0;
    std::uint64_t megahertz = 0;
    bool shares_host_memory = false;
    bool has_float64 = true;
    std::string_view lack;  ///< see `lack_of`
    cl_uint vendor = 0;     ///< the hardware's maker, whoever made the driver
    std::optional<std::array<cl_uint, 4>> pci_address;

    /// "1: NVIDIA H100 (gpu, 79.2 GiB, NVIDIA CUDA)".
    std::string describe() const;
};

/// Why Frit's arrays cannot run on the device, or nothing if they can.
std::string_view lack_of(const cl::Device& device);

/// The available devices of every platform.
const std::vector<DeviceInfo>& devices();

/// Returns the strongest device that `wish` matches, by the rules for `FRIT_DEVICE`. An empty wish
/// matches all. If none matches, the error lists the devices, or says what to install.
const DeviceInfo& choose_device(const std::vector<DeviceInfo>& among, std::string_view wish);

/// The device that `FRIT_DEVICE` chooses, else the strongest. It stays the same once it is found.
const DeviceInfo& default_device();

}  // namespace frit::runtime
