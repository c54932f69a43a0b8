#include "cl/kernel.hpp"

#include <utility>

namespace frit::cl {
namespace {

cl_kernel create(cl_program program, const std::string& name) {
    cl_int status = CL_SUCCESS;
    cl_kernel raw = api(program).clCreateKernel(program, name.c_str(), &status);
    if (status != CL_SUCCESS) throw Error(status, "clCreateKernel", name);
    return raw;
}

}  // namespace

Kernel::Kernel(const Program& program, std::string name)
    : Handle(create(program.get(), name)), name_(std::move(name)) {}

void Kernel::set_argument(cl_uint index, const void* value, std::size_t size) const {
    const cl_int status = api(get()).clSetKernelArg(get(), index, size, value);
    if (status == CL_SUCCESS) return;
    throw Error(status, "clSetKernelArg",
                text("argument {} of {}() got {} bytes", index + 1, name_, size));
}

void Kernel::set_argument(cl_uint index, const Buffer& buffer) const {
    cl_mem raw = buffer.get();
    set_argument(index, static_cast<const void*>(&raw), sizeof(cl_mem));
}

}  // namespace frit::cl
