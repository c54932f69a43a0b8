#include "codegen/target.hpp"
#include <algorithm>
#include <bit>

#include "runtime/devices.hpp"
#include "support/text.hpp"

namespace frit::codegen {
namespace {

constexpr cl_device_info nvidia_compute_capability = 0x4000;
constexpr cl_device_info nvidia_minor_capability = 0x4001;
constexpr cl_device_info nvidia_has_watchdog = 0x4005;

bool has_ptx(const cl::Device& device) {
    return device.has_extension("cl_nv_device_attribute_query") &&
           device.info(nvidia_compute_capability).as<cl_uint>() >= 7;
}

// TF32 has eight times the rate of float32 on the chip of the A100, and at most twice on RTX
// cards. On an H100 the two products are equally fast.
bool has_fast_tf32(const cl::Device& device) {
    return has_ptx(device) && device.info(nvidia_compute_capability).as<cl_uint>() == 8 &&
           device.info(nvidia_minor_capability).as<cl_uint>() == 0;
}

int power_of_two_within(std::size_t value, std::size_t least, std::size_t most) {
    return static_cast<int>(std::bit_floor(std::clamp(value, least, most)));
}

// The estimate is low on purpose: eight lanes are what the narrowest GPUs have in a compute unit,
// and the time is a twelfth of the least that a watchdog allows.
std::int64_t longest_launch_on(const cl::Device& device) {
    constexpr std::int64_t lanes = 8;
    constexpr std::int64_t microseconds = 50'000;
    constexpr cl_uint least_megahertz = 300;  // some drivers do not know the clock
    if (!device.is(CL_DEVICE_TYPE_GPU) || device.is(CL_DEVICE_TYPE_CPU)) return 0;
    if (device.has_extension("cl_nv_device_attribute_query") &&
        !device.info(nvidia_has_watchdog).as<cl_bool>()) {
        return 0;
    }
    return lanes * microseconds * device.info(CL_DEVICE_MAX_COMPUTE_UNITS).as<cl_uint>() *
           std::max(device.info(CL_DEVICE_MAX_CLOCK_FREQUENCY).as<cl_uint>(), least_megahertz);
}

}  // namespace

Target Target::of(const cl::Device& device) {
    if (const std::string_view lack = runtime::lack_of(device); !lack.empty()) {
        throw DeviceError(text("Frit's arrays cannot run on {}: {}", device.name(), lack));
    }
    const bool is_cpu = cl::is_host_processor(device);
    const cl::Quirks quirks = cl::Quirks::of(device);
    const auto argument_bytes = device.info(CL_DEVICE_MAX_PARAMETER_SIZE).as<std::size_t>();
    return {
        .style =
            is_cpu && !quirks.has(cl::Quirk::runs_work_items_in_lanes) ? Style::cpu : Style::gpu,
        .compute_units = static_cast<int>(device.info(CL_DEVICE_MAX_COMPUTE_UNITS).as<cl_uint>()),
        .vector_width = power_of_two_within(
            device.info(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT).as<cl_uint>(), 4, 16),
        .largest_group = power_of_two_within(
            std::min(device.info(CL_DEVICE_MAX_WORK_GROUP_SIZE).as<std::size_t>(),
                     device.info(CL_DEVICE_MAX_WORK_ITEM_SIZES).as<std::size_t>(0)),
            1, 1024),
        .argument_words = static_cast<int>(std::min<std::size_t>(argument_bytes / 8, 256)),
        .unrolls = !(is_cpu && quirks.has(cl::Quirk::unrolls_guards_slowly)),
        .has_float64 = device.info(CL_DEVICE_DOUBLE_FP_CONFIG).as<cl_device_fp_config>() != 0,
        .has_ptx = codegen::has_ptx(device),
        .has_fast_tf32 = codegen::has_fast_tf32(device),
        .local_memory = static_cast<int>(
            std::min<cl_ulong>(device.info(CL_DEVICE_LOCAL_MEM_SIZE).as<cl_ulong>(), 1 << 20)),
        .longest_launch = longest_launch_on(device),
        .device = device.name(),
        .vendor = device.platform().name(),
        .quirks = quirks,
    };
}

}  // namespace frit::codegen
