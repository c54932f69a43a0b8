#include "kernels/vkfft_adapter.hpp"

#include <algorithm>

#include "cl/driver/quirks.hpp"
#include "support/text.hpp"

namespace frit::kernels {
namespace {

// The limits that VkFFT is told of a CPU; see `Quirk::compiles_large_groups_slowly`.
constexpr cl_ulong cpu_local_memory = 32768;
constexpr std::size_t cpu_group_size = 256;

thread_local VkfftAdapter* current = nullptr;

}  // namespace

VkfftAdapter::GroupTooLarge::GroupTooLarge(std::size_t limit)
    : DeviceError(text("fft: VkFFT has no kernel for work-groups of {} work-items", limit)),
      allowed(limit) {}

void VkfftAdapter::confirm_group(const cl::GeneratedKernel& kernel) const {
    const cl::Device& device = runtime_.device();
    if (cl::Quirks::of(device).has(cl::Quirk::underreports_kernel_groups)) return;
    const std::size_t limit = kernel.largest_group(device);
    if (limit > 0 && limit < kernel.required_group(device)) throw GroupTooLarge(limit);
}

void VkfftAdapter::run(const std::function<void()>& library) {
    VkfftAdapter* const outer = std::exchange(current, this);
    library();
    current = outer;
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

cl_int VkfftAdapter::attempt(const std::function<void(VkfftAdapter&)>& work) {
    try {
        work(*current);
        return CL_SUCCESS;
    } catch (...) {
        current->error_ = std::current_exception();
        return CL_OUT_OF_RESOURCES;
    }
}

cl_int VkfftAdapter::device_info(cl_device_id device, cl_device_info name, std::size_t size,
                                 void* value, std::size_t* given) {
    const cl_int status = cl::driver_of(device).clGetDeviceInfo(device, name, size, value, given);
    if (status != CL_SUCCESS || !value) return status;
    const auto limit = [&]<class T>(T most) {
        *static_cast<T*>(value) = std::min(*static_cast<T*>(value), most);
    };
    if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE) limit(current->largest_group_);
    if (!current->runtime_.device().is(CL_DEVICE_TYPE_CPU)) return status;
    if (name == CL_DEVICE_LOCAL_MEM_SIZE) limit(cpu_local_memory);
    if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE) limit(cpu_group_size);
    return status;
}

cl_command_queue VkfftAdapter::create_queue(cl_context, cl_device_id, cl_command_queue_properties,
                                            cl_int* status) {
    *status = CL_SUCCESS;
    return nullptr;
}

cl_mem VkfftAdapter::create_buffer(cl_context, cl_mem_flags, std::size_t size, void* contents,
                                   cl_int* status) {
    cl_mem buffer = nullptr;
    *status = attempt([&](VkfftAdapter& adapter) {
        runtime::Block block = contents ? adapter.runtime_.upload(contents, size)
                                        : adapter.runtime_.pool().allocate(size);
        buffer = block.buffer().get();
        adapter.buffers_.emplace(buffer, std::move(block));
    });
    return buffer;
}

cl_int VkfftAdapter::release_buffer(cl_mem buffer) {
    current->buffers_.erase(buffer);
    return CL_SUCCESS;
}

cl_int VkfftAdapter::read_buffer(cl_command_queue, cl_mem buffer, cl_bool, std::size_t offset,
                                 std::size_t size, void* target, cl_uint, const cl_event*,
                                 cl_event*) {
    return attempt([&](VkfftAdapter& adapter) {
        adapter.runtime_.download(adapter.buffers_.at(buffer), offset, target, size);
    });
}

cl_int VkfftAdapter::write_buffer(cl_command_queue, cl_mem buffer, cl_bool, std::size_t offset,
                                  std::size_t size, const void* source, cl_uint, const cl_event*,
                                  cl_event*) {
    if (offset != 0) return CL_INVALID_VALUE;
    return attempt([&](VkfftAdapter& adapter) {
        adapter.runtime_.overwrite(adapter.buffers_.at(buffer), source, size);
    });
}

cl_program VkfftAdapter::create_program(cl_context, cl_uint count, const char** strings,
                                        const std::size_t* lengths, cl_int* status) {
    cl_program program = nullptr;
    *status = attempt([&](VkfftAdapter& adapter) {
        std::string& source = adapter.sources_.emplace_back();
        for (cl_uint i = 0; i < count; ++i) source.append(strings[i], lengths[i]);
        program = reinterpret_cast<cl_program>(&source);
    });
    return program;
}

cl_kernel VkfftAdapter::create_kernel(cl_program program, const char* name, cl_int* status) {
    cl_kernel kernel = nullptr;
    *status = attempt([&](VkfftAdapter& adapter) {
        const cl::KernelSource source{
            .name = name,
            .definition = std::move(*reinterpret_cast<std::string*>(program)),
            .is_frits_own = false};
        cl::GeneratedKernel built = adapter.runtime_.build({source}).at(0);
        adapter.confirm_group(built);
        kernel = reinterpret_cast<cl_kernel>(&adapter.kernels_.emplace_back(std::move(built)));
    });
    return kernel;
}

cl_int VkfftAdapter::set_argument(cl_kernel kernel, cl_uint index, std::size_t size,
                                  const void* value) {
    return attempt([&](VkfftAdapter&) {
        reinterpret_cast<cl::GeneratedKernel*>(kernel)->set_argument(index, value, size);
    });
}

cl_int VkfftAdapter::launch(cl_command_queue, cl_kernel kernel, cl_uint rank, const std::size_t*,
                            const std::size_t* global, const std::size_t* local, cl_uint,
                            const cl_event*, cl_event*) {
    return attempt([&](VkfftAdapter& adapter) {
        cl::Sizes items;
        cl::Sizes group;
        for (cl_uint axis = 0; axis < rank; ++axis) {
            items.push_back(global[axis]);
            group.push_back(local[axis]);
        }
        adapter.runtime_.launch(*reinterpret_cast<cl::GeneratedKernel*>(kernel), items, group, 0);
    });
}

}  // namespace frit::kernels
