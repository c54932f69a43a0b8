#include "codegen/target.hpp"
#include <algorithm>
#include <bit>

#include "support/text.hpp"

namespace frit::codegen {
namespace {

constexpr cl_device_info nvidia_compute_capability = 0x4000;

bool has_ptx(const cl::Device& device) {
    return device.has_extension("cl_nv_device_attribute_query") &&
           device.info(nvidia_compute_capability).as<cl_uint>() >= 7;
}

int power_of_two_within(std::size_t value, std::size_t least, std::size_t most) {
    return static_cast<int>(std::bit_floor(std::clamp(value, least, most)));
}

const char* lack_of(const cl::Device& device) {
    if (!device.info(CL_DEVICE_COMPILER_AVAILABLE).as<cl_bool>()) return "it has no compiler";
    if (!device.info(CL_DEVICE_ENDIAN_LITTLE).as<cl_bool>()) return "it is big-endian";
    const bool has_long = device.info(CL_DEVICE_PROFILE).text() == "FULL_PROFILE" ||
                          device.has_extension("cles_khr_int64");
    return has_long ? nullptr : "it has no 64-bit integers";
}

}  // namespace

Target Target::of(const cl::Device& device) {
    if (const char* lack = lack_of(device)) {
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
        .local_memory = static_cast<int>(
            std::min<cl_ulong>(device.info(CL_DEVICE_LOCAL_MEM_SIZE).as<cl_ulong>(), 1 << 20)),
        .device = device.name(),
        .vendor = device.platform().name(),
        .quirks = quirks,
    };
}

}  // namespace frit::codegen
