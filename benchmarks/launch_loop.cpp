// The peer of launch.py: the plain OpenCL calls of a C program, in a library for ctypes.

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>

namespace {

// Straight to the driver, as the loader would go.
const cl_icd_dispatch& api(void* handle) { return **static_cast<const cl_icd_dispatch**>(handle); }

}  // namespace

extern "C" {

/// Null if the build fails.
cl_kernel build_kernel(cl_context context, const char* source, const char* name) {
    const cl_icd_dispatch& cl = api(context);
    cl_program program = cl.clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    cl.clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
    return cl.clCreateKernel(program, name, nullptr);
}

/// Launches `count` times and waits. Returns the last event, or null after a failure.
cl_event launch(cl_command_queue queue, cl_kernel kernel, size_t items, cl_mem out, cl_mem in,
                float factor, int count) {
    const cl_icd_dispatch& cl = api(queue);
    cl_event done = nullptr;
    for (int i = 0; i < count; ++i) {
        if (done) cl.clReleaseEvent(done);
        cl.clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<void*>(&out));
        cl.clSetKernelArg(kernel, 1, sizeof(cl_mem), static_cast<void*>(&in));
        cl.clSetKernelArg(kernel, 2, sizeof factor, &factor);
        const cl_int status = cl.clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr,
                                                        0, nullptr, &done);
        if (status != CL_SUCCESS) return nullptr;
    }
    cl.clFinish(queue);
    return done;
}
}
