#include "cl/driver/exports.hpp"

#include <array>
#include <cstddef>
#include <cstring>

#include "frit/error.hpp"
#include "support/text.hpp"

namespace frit::cl {
namespace {

struct Export {
    const char* name;
    std::size_t offset;  ///< in the table
};

// The functions that Frit calls.
#define ENTRY(name) \
    Export { #name, offsetof(cl_icd_dispatch, name) }
constexpr std::array of_opencl_1_2{ENTRY(clBuildProgram),
                                   ENTRY(clCompileProgram),
                                   ENTRY(clCreateBuffer),
                                   ENTRY(clCreateCommandQueue),
                                   ENTRY(clCreateContext),
                                   ENTRY(clCreateImage),
                                   ENTRY(clCreateKernel),
                                   ENTRY(clCreateKernelsInProgram),
                                   ENTRY(clCreateProgramWithBinary),
                                   ENTRY(clCreateProgramWithBuiltInKernels),
                                   ENTRY(clCreateProgramWithSource),
                                   ENTRY(clCreateSampler),
                                   ENTRY(clCreateSubBuffer),
                                   ENTRY(clCreateSubDevices),
                                   ENTRY(clCreateUserEvent),
                                   ENTRY(clEnqueueBarrierWithWaitList),
                                   ENTRY(clEnqueueCopyBuffer),
                                   ENTRY(clEnqueueCopyBufferRect),
                                   ENTRY(clEnqueueCopyBufferToImage),
                                   ENTRY(clEnqueueCopyImage),
                                   ENTRY(clEnqueueCopyImageToBuffer),
                                   ENTRY(clEnqueueFillBuffer),
                                   ENTRY(clEnqueueFillImage),
                                   ENTRY(clEnqueueMapBuffer),
                                   ENTRY(clEnqueueMapImage),
                                   ENTRY(clEnqueueMarkerWithWaitList),
                                   ENTRY(clEnqueueMigrateMemObjects),
                                   ENTRY(clEnqueueNDRangeKernel),
                                   ENTRY(clEnqueueReadBuffer),
                                   ENTRY(clEnqueueReadBufferRect),
                                   ENTRY(clEnqueueReadImage),
                                   ENTRY(clEnqueueUnmapMemObject),
                                   ENTRY(clEnqueueWriteBuffer),
                                   ENTRY(clEnqueueWriteBufferRect),
                                   ENTRY(clEnqueueWriteImage),
                                   ENTRY(clFinish),
                                   ENTRY(clFlush),
                                   ENTRY(clGetCommandQueueInfo),
                                   ENTRY(clGetContextInfo),
                                   ENTRY(clGetDeviceIDs),
                                   ENTRY(clGetDeviceInfo),
                                   ENTRY(clGetEventInfo),
                                   ENTRY(clGetEventProfilingInfo),
                                   ENTRY(clGetExtensionFunctionAddressForPlatform),
                                   ENTRY(clGetImageInfo),
                                   ENTRY(clGetKernelArgInfo),
                                   ENTRY(clGetKernelInfo),
                                   ENTRY(clGetKernelWorkGroupInfo),
                                   ENTRY(clGetMemObjectInfo),
                                   ENTRY(clGetPlatformIDs),
                                   ENTRY(clGetPlatformInfo),
                                   ENTRY(clGetProgramBuildInfo),
                                   ENTRY(clGetProgramInfo),
                                   ENTRY(clGetSamplerInfo),
                                   ENTRY(clGetSupportedImageFormats),
                                   ENTRY(clLinkProgram),
                                   ENTRY(clReleaseCommandQueue),
                                   ENTRY(clReleaseContext),
                                   ENTRY(clReleaseDevice),
                                   ENTRY(clReleaseEvent),
                                   ENTRY(clReleaseKernel),
                                   ENTRY(clReleaseMemObject),
                                   ENTRY(clReleaseProgram),
                                   ENTRY(clReleaseSampler),
                                   ENTRY(clRetainCommandQueue),
                                   ENTRY(clRetainContext),
                                   ENTRY(clRetainDevice),
                                   ENTRY(clRetainEvent),
                                   ENTRY(clRetainKernel),
                                   ENTRY(clRetainMemObject),
                                   ENTRY(clRetainProgram),
                                   ENTRY(clRetainSampler),
                                   ENTRY(clSetEventCallback),
                                   ENTRY(clSetKernelArg),
                                   ENTRY(clSetMemObjectDestructorCallback),
                                   ENTRY(clSetUserEventStatus),
                                   ENTRY(clUnloadPlatformCompiler),
                                   ENTRY(clWaitForEvents)};
constexpr std::array of_later_versions{ENTRY(clCloneKernel),
                                       ENTRY(clCreateCommandQueueWithProperties),
                                       ENTRY(clCreatePipe),
                                       ENTRY(clCreateProgramWithIL),
                                       ENTRY(clCreateSamplerWithProperties),
                                       ENTRY(clEnqueueSVMMap),
                                       ENTRY(clEnqueueSVMMemFill),
                                       ENTRY(clEnqueueSVMMemcpy),
                                       ENTRY(clEnqueueSVMMigrateMem),
                                       ENTRY(clEnqueueSVMUnmap),
                                       ENTRY(clGetDeviceAndHostTimer),
                                       ENTRY(clGetHostTimer),
                                       ENTRY(clGetKernelSubGroupInfo),
                                       ENTRY(clGetPipeInfo),
                                       ENTRY(clSVMAlloc),
                                       ENTRY(clSVMFree),
                                       ENTRY(clSetDefaultDeviceCommandQueue),
                                       ENTRY(clSetKernelArgSVMPointer),
                                       ENTRY(clSetProgramSpecializationConstant)};
#undef ENTRY

}  // namespace

cl_icd_dispatch exports_of(const os::Library& library, const std::string& name) {
    cl_icd_dispatch table{};
    const auto fill = [&](const Export& entry) {
        void* const function = library.function(entry.name);
        std::memcpy(reinterpret_cast<char*>(&table) + entry.offset,
                    static_cast<const void*>(&function), sizeof function);
        return function != nullptr;
    };
    for (const Export& entry : of_opencl_1_2) {
        if (!fill(entry))
            throw DeviceError(
                text("{} is no library of OpenCL 1.2: it lacks {}", name, entry.name));
    }
    for (const Export& entry : of_later_versions) fill(entry);
    return table;
}

}  // namespace frit::cl
