#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <map>
#include <string>

#include "frit/error.hpp"
#include "runtime/runtime.hpp"

namespace frit::kernels {

/// Stands in for OpenCL in VkFFT's calls, so that VkFFT uses the runtime's queue, pool, kernel
/// cache and profile. The adapter owns every object that VkFFT makes. Hold the engine lock.
class VkfftAdapter {
public:
    /// What `run` throws if one of VkFFT's kernels allows fewer work-items than it needs.
    struct GroupTooLarge : DeviceError {
        explicit GroupTooLarge(std::size_t limit);
        std::size_t allowed;
    };

    /// VkFFT is told that a work-group has at most `largest_group` work-items.
    VkfftAdapter(runtime::Runtime& runtime, std::size_t largest_group)
        : runtime_(runtime), largest_group_(largest_group) {}

    /// The static functions below work only during this call. They report a failure to VkFFT as a
    /// status, and this call then throws the error behind it.
    void run(const std::function<void()>& library);

    /// Replaces the calls that need do nothing: a program is built when its kernel is made, and the
    /// one queue is in order.
    template <class... Arguments>
    static cl_int succeed(Arguments... /*unused*/) {
        return CL_SUCCESS;
    }

    static cl_int device_info(cl_device_id device, cl_device_info name, std::size_t size,
                              void* value, std::size_t* given);
    static cl_command_queue create_queue(cl_context, cl_device_id, cl_command_queue_properties,
                                         cl_int* status);
    static cl_mem create_buffer(cl_context, cl_mem_flags, std::size_t size, void* contents,
                                cl_int* status);
    static cl_int release_buffer(cl_mem buffer);
    static cl_int read_buffer(cl_command_queue, cl_mem buffer, cl_bool, std::size_t offset,
                              std::size_t size, void* target, cl_uint, const cl_event*, cl_event*);
    static cl_int write_buffer(cl_command_queue, cl_mem buffer, cl_bool, std::size_t offset,
                               std::size_t size, const void* source, cl_uint, const cl_event*,
                               cl_event*);
    static cl_program create_program(cl_context, cl_uint count, const char** strings,
                                     const std::size_t* lengths, cl_int* status);
    static cl_kernel create_kernel(cl_program program, const char* name, cl_int* status);
    static cl_int set_argument(cl_kernel kernel, cl_uint index, std::size_t size,
                               const void* value);
    static cl_int launch(cl_command_queue, cl_kernel kernel, cl_uint rank, const std::size_t*,
                         const std::size_t* global, const std::size_t* local, cl_uint,
                         const cl_event*, cl_event*);

private:
    static cl_int attempt(const std::function<void(VkfftAdapter&)>& work);

    void confirm_group(const cl::GeneratedKernel& kernel) const;

    runtime::Runtime& runtime_;
    std::size_t largest_group_;
    std::map<cl_mem, runtime::Block> buffers_;
    std::deque<std::string> sources_;
    std::deque<cl::GeneratedKernel> kernels_;
    std::exception_ptr error_;
};

}  // namespace frit::kernels
