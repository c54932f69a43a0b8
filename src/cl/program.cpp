#include "cl/program.hpp"

namespace frit::cl {

Program Program::from_source(const Context& context, const Device& device, std::string_view source,
                             const std::string& options) {
    const char* start = source.data();
    const std::size_t size = source.size();
    cl_int status = CL_SUCCESS;
    Program program(
        api(context.get()).clCreateProgramWithSource(context.get(), 1, &start, &size, &status));
    check(status, "clCreateProgramWithSource");
    program.build(device, options);
    return program;
}

Program Program::from_binary(const Context& context, const Device& device, std::string_view binary,
                             const std::string& options) {
    const auto* start = reinterpret_cast<const unsigned char*>(binary.data());
    const std::size_t size = binary.size();
    cl_device_id id = device.get();
    cl_int status = CL_SUCCESS;
    Program program(
        api(id).clCreateProgramWithBinary(context.get(), 1, &id, &size, &start, nullptr, &status));
    check(status, "clCreateProgramWithBinary");
    program.build(device, options);
    return program;
}

void Program::build(const Device& device, const std::string& options) const {
    cl_device_id id = device.get();
    const cl_int status = api(id).clBuildProgram(get(), 1, &id, options.c_str(), nullptr, nullptr);
    if (status == CL_SUCCESS) return;
    const std::string log = query_text("clGetProgramBuildInfo", api(id).clGetProgramBuildInfo,
                                       get(), id, CL_PROGRAM_BUILD_LOG);
    throw Error(status, "clBuildProgram", text("on {}\n{}", device.name(), log));
}

std::string Program::binary() const {
    const auto entry = api(get()).clGetProgramInfo;
    std::string bytes(query<std::size_t>("clGetProgramInfo", entry, get(), CL_PROGRAM_BINARY_SIZES),
                      '\0');
    char* start = bytes.data();
    check(entry(get(), CL_PROGRAM_BINARIES, sizeof start, static_cast<void*>(&start), nullptr),
          "clGetProgramInfo");
    return bytes;
}

}  // namespace frit::cl
