#include "cl/building/raw_program.hpp"

#include "cl/driver/info.hpp"
#include "cl/driver/pocl_cache.hpp"
#include "support/settings.hpp"
#include "support/text.hpp"

namespace frit::cl {

std::vector<cl_device_id> ids_of(std::span<const Device> devices) {
    std::vector<cl_device_id> ids;
    ids.reserve(devices.size());
    for (const Device& device : devices) ids.push_back(device.get());
    return ids;
}

RawProgram program_from_source(cl_context context, std::string_view source) {
    restore_pocl_cache();
    if (source.empty()) source = "\n";  // a size of 0 would mean "up to the first zero"
    const char* start = source.data();
    const std::size_t size = source.size();
    return RawProgram(create("clCreateProgramWithSource", api(context).clCreateProgramWithSource,
                             context, 1, &start, &size));
}

RawProgram program_from_binaries(cl_context context, std::span<const Device> devices,
                                 std::span<const std::string> binaries) {
    if (devices.size() != binaries.size()) {
        throw Error(CL_INVALID_VALUE, "clCreateProgramWithBinary",
                    text("{} binaries for {} devices", binaries.size(), devices.size()));
    }
    restore_pocl_cache();
    std::vector<const unsigned char*> starts;
    std::vector<std::size_t> sizes;
    for (const std::string& binary : binaries) {
        starts.push_back(reinterpret_cast<const unsigned char*>(binary.data()));
        sizes.push_back(binary.size());
    }
    return RawProgram(create("clCreateProgramWithBinary", api(context).clCreateProgramWithBinary,
                             context, devices.size(), ids_of(devices).data(), sizes.data(),
                             starts.data(), nullptr));
}

cl_int build_program(cl_program program, std::span<const Device> devices,
                     const std::string& options) {
    return api(program).clBuildProgram(program, devices.size(), ids_of(devices).data(),
                                       options.c_str(), nullptr, nullptr);
}

Info program_info(cl_program program, cl_program_info name) {
    return ask("clGetProgramInfo", api(program).clGetProgramInfo, program, name);
}

Info build_info(cl_program program, const Device& device, cl_program_build_info name) {
    return ask("clGetProgramBuildInfo", api(program).clGetProgramBuildInfo, program, device.get(),
               name);
}

std::vector<std::string> binaries_of(cl_program program) {
    const auto sizes = program_info(program, CL_PROGRAM_BINARY_SIZES).list<std::size_t>();
    std::vector<std::string> binaries(sizes.size());
    std::vector<char*> starts(sizes.size());
    for (std::size_t i = 0; i < sizes.size(); ++i) {
        binaries[i].resize(sizes[i]);
        starts[i] = binaries[i].data();
    }
    check(api(program).clGetProgramInfo(program, CL_PROGRAM_BINARIES, starts.size() * sizeof(char*),
                                        static_cast<void*>(starts.data()), nullptr),
          "clGetProgramInfo");
    return binaries;
}

RawKernel create_kernel(cl_program program, const std::string& name) {
    cl_int status = CL_SUCCESS;
    RawKernel kernel(api(program).clCreateKernel(program, name.c_str(), &status));
    if (status != CL_SUCCESS) throw Error(status, "clCreateKernel", name);
    return kernel;
}

std::vector<RawKernel> all_kernels(cl_program program) {
    const auto list = api(program).clCreateKernelsInProgram;
    cl_uint count = 0;
    check(list(program, 0, nullptr, &count), "clCreateKernelsInProgram");
    std::vector<cl_kernel> raws(count);
    if (count > 0) check(list(program, count, raws.data(), nullptr), "clCreateKernelsInProgram");
    return {raws.begin(), raws.end()};
}

Info work_group_info(cl_kernel kernel, const Device& device, cl_kernel_work_group_info name) {
    return ask("clGetKernelWorkGroupInfo", api(kernel).clGetKernelWorkGroupInfo, kernel,
               device.get(), name);
}

std::string rounding_option(const Device& device) {
    const auto single = device.info(CL_DEVICE_SINGLE_FP_CONFIG).as<cl_device_fp_config>();
    const bool can_round = (single & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    return can_round ? "-cl-fp32-correctly-rounded-divide-sqrt" : "";
}

std::string compiler_identity(const Device& device) {
    std::vector<std::string> parts{device.platform().info(CL_PLATFORM_VERSION).text(),
                                   device.name(), device.info(CL_DEVICE_VERSION).text(),
                                   device.info(CL_DRIVER_VERSION).text()};
    for (const char* extra_options : {"POCL_EXTRA_BUILD_FLAGS", "AMD_OCL_BUILD_OPTIONS",
                                      "AMD_OCL_BUILD_OPTIONS_APPEND", "OCLGRIND_BUILD_OPTIONS"}) {
        parts.push_back(setting(extra_options).value_or(""));
    }
    return join(parts, "\n") + "\n";
}

}  // namespace frit::cl
