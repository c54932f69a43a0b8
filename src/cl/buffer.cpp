#include "cl/buffer.hpp"

namespace frit::cl {
namespace {

cl_mem create(cl_context context, cl_mem_flags flags, std::size_t size) {
    cl_int status = CL_SUCCESS;
    cl_mem raw = api(context).clCreateBuffer(context, flags, size, nullptr, &status);
    if (status != CL_SUCCESS) throw Error(status, "clCreateBuffer", bytes_text(size));
    return raw;
}

}  // namespace

Buffer::Buffer(const Context& context, cl_mem_flags flags, std::size_t size)
    : Handle(create(context.get(), flags, size)), size_(size) {}

}  // namespace frit::cl
