#include "runtime/generated_kernel.hpp"

#include "cl/commands/command.hpp"
#include "cl/driver/sizes.hpp"
#include "support/text.hpp"

namespace frit::cl {

GeneratedKernel::GeneratedKernel(const RawProgram& program, std::string name)
    : handle_(create_kernel(program.get(), name)),
      numbers_(std::make_shared<Numbers>()),
      name_(std::move(name)) {}

void GeneratedKernel::set_argument(cl_uint index, const void* value, std::size_t size) const {
    const cl_int status = api(handle_.get()).clSetKernelArg(handle_.get(), index, size, value);
    if (status == CL_SUCCESS) return;
    throw Error(status, "clSetKernelArg",
                text("argument {} of {}() got {} bytes", index + 1, name_, size));
}

void GeneratedKernel::set_argument(cl_uint index, const Buffer& buffer) const {
    cl_mem raw = buffer ? buffer.get() : nullptr;
    set_argument(index, static_cast<const void*>(&raw), sizeof(cl_mem));
}

void GeneratedKernel::set_number(cl_uint index, std::uint64_t bits, std::size_t size) const {
    if (index >= numbers_->size()) numbers_->resize(index + 1);
    std::optional<std::uint64_t>& present = (*numbers_)[index];
    if (present == bits) return;
    present.reset();
    set_argument(index, &bits, size);
    present = bits;
}

Event GeneratedKernel::launch(const Queue& queue, const Sizes& global, const Sizes& local,
                              std::uint64_t bytes, bool with_event) const {
    return enqueue(queue, {}, global, local, bytes, with_event);
}

Event GeneratedKernel::launch_piece(const Queue& queue, const Piece& piece, std::uint64_t bytes,
                                    bool with_event) const {
    return enqueue(queue, {piece.first * piece.group_size, 0, piece.total},
                   {piece.count * piece.group_size, 1, 1}, {piece.group_size, 1, 1}, bytes,
                   with_event);
}

std::size_t GeneratedKernel::largest_group(const Device& device) const {
    return work_group_info(handle_.get(), device, CL_KERNEL_WORK_GROUP_SIZE).as<std::size_t>();
}

std::size_t GeneratedKernel::required_group(const Device& device) const {
    const Info sides = work_group_info(handle_.get(), device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    return sides.as<std::size_t>(0) * sides.as<std::size_t>(1) * sides.as<std::size_t>(2);
}

Event GeneratedKernel::enqueue(const Queue& queue, const Sizes& offset, const Sizes& global,
                               const Sizes& local, std::uint64_t bytes, bool with_event) const {
    Command command(queue.core(), "clEnqueueNDRangeKernel", {}, {name_, true, bytes});
    if (!with_event) command.forgo_event();
    const cl_int status =
        command.attempt(command.driver().clEnqueueNDRangeKernel, handle_.get(), global.size(),
                        offset.empty() ? nullptr : offset.begin(), global.begin(), local.begin());
    if (status == CL_SUCCESS) return command.enqueued();
    throw Error(
        status, "clEnqueueNDRangeKernel",
        text("{}() on {} work-items in groups of {}", name_, to_text(global), to_text(local)));
}

}  // namespace frit::cl
