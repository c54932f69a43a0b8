#include "kernels/fourier.hpp"

#include "frit/error.hpp"

#ifdef FRIT_HAS_VKFFT

#include <array>
#include <clocale>

#include "graph/dtype.hpp"
#include "kernels/vkfft_adapter.hpp"
#include "support/text.hpp"

namespace frit::kernels {
namespace {

// VkFFT prints numbers into its kernels. To do so it would set the whole process's locale and never
// restore it. This class sets the locale of one thread instead.
class PlainLocale {
public:
    PlainLocale() {
        static const auto plain = newlocale(LC_ALL_MASK, "C", nullptr);
        outer_ = uselocale(plain);
    }
    ~PlainLocale() { uselocale(outer_); }
    PlainLocale(const PlainLocale&) = delete;
    PlainLocale& operator=(const PlainLocale&) = delete;

    static char* ignore(int /*category*/, const char* /*name*/) { return nullptr; }

private:
    locale_t outer_;
};

}  // namespace
}  // namespace frit::kernels

#define setlocale frit::kernels::PlainLocale::ignore
// VkFFT is written against the OpenCL loader, and these macros give it the runtime instead.
#define clBuildProgram frit::kernels::VkfftAdapter::succeed
#define clCreateBuffer frit::kernels::VkfftAdapter::create_buffer
#define clCreateCommandQueue frit::kernels::VkfftAdapter::create_queue
#define clCreateKernel frit::kernels::VkfftAdapter::create_kernel
#define clCreateProgramWithBinary(...) nullptr
#define clCreateProgramWithSource frit::kernels::VkfftAdapter::create_program
#define clEnqueueNDRangeKernel frit::kernels::VkfftAdapter::launch
#define clEnqueueWriteBuffer frit::kernels::VkfftAdapter::write_buffer
#define clFinish frit::kernels::VkfftAdapter::succeed
#define clGetDeviceInfo frit::kernels::VkfftAdapter::device_info
#define clGetProgramBuildInfo(...) CL_INVALID_OPERATION
#define clGetProgramInfo(...) CL_INVALID_OPERATION
#define clReleaseCommandQueue frit::kernels::VkfftAdapter::succeed
#define clReleaseKernel frit::kernels::VkfftAdapter::succeed
#define clReleaseMemObject frit::kernels::VkfftAdapter::release_buffer
#define clReleaseProgram frit::kernels::VkfftAdapter::succeed
#define clSetKernelArg frit::kernels::VkfftAdapter::set_argument
#define VKFFT_BACKEND 3
#include <vkFFT.h>

namespace frit::kernels {

namespace {

class VkfftPlan final : public ExternalKernel {
public:
    // There are `count` blocks of `length` rows of `width` numbers, and each column is a line.
    VkfftPlan(runtime::Runtime& runtime, DType dtype, std::int64_t count, std::int64_t length,
              std::int64_t width)
        : adapter_(runtime),
          device_(runtime.device().get()),
          context_(runtime.context().get()),
          bytes_(count * length * width * graph::size_of(dtype)),
          description_(text("{} lines of {} {}", count * width, length, graph::name_of(dtype))) {
        VkFFTConfiguration configuration{};
        configuration.FFTdim = width > 1 ? 2 : 1;
        configuration.omitDimension[0] = width > 1;
        configuration.size[0] = width;
        configuration.size[configuration.FFTdim - 1] = length;
        configuration.numberBatches = count;
        configuration.doublePrecision = dtype == DType::complex128;
        configuration.useLUT = 1;  // otherwise VkFFT would use the fast, inaccurate sine
        configuration.makeForwardPlanOnly = 1;
        configuration.device = &device_;
        configuration.context = &context_;
        configuration.bufferSize = &bytes_;
        call([&] { return initializeVkFFT(&application_, configuration); });
        // VkFFT's scratch memory is as large as the data, so the plan lends it some for each use.
        if (cl_mem* scratch = own_scratch())
            adapter_.run([&] { VkfftAdapter::release_buffer(*scratch); });
    }

    ~VkfftPlan() override {
        adapter_.run([&] { deleteVkFFT(&application_); });
    }

    VkfftPlan(const VkfftPlan&) = delete;
    VkfftPlan& operator=(const VkfftPlan&) = delete;

    std::int64_t scratch_bytes() const override {
        if (!own_scratch()) return 0;
        return static_cast<std::int64_t>(application_.configuration.tempBufferSize[0]);
    }

    void run(std::span<const cl::Buffer* const> buffers, const cl::Buffer& scratch) override {
        if (cl_mem* own = own_scratch()) *own = scratch.get();
        data_ = buffers[0]->get();
        VkFFTLaunchParams parameters{};
        parameters.commandQueue = &queue_;
        parameters.buffer = &data_;
        constexpr int forward = -1;
        call([&] { return VkFFTAppend(&application_, forward, &parameters); });
    }

private:
    cl_mem* own_scratch() const {
        return application_.configuration.allocateTempBuffer ? application_.configuration.tempBuffer
                                                             : nullptr;
    }

    void call(const std::function<VkFFTResult()>& function) {
        const PlainLocale plain;
        VkFFTResult result = VKFFT_SUCCESS;
        adapter_.run([&] { result = function(); });
        if (result == VKFFT_SUCCESS) return;
        throw DeviceError(
            text("fft: VkFFT gave the error {} for {}", static_cast<int>(result), description_));
    }

    VkfftAdapter adapter_;
    // VkFFT keeps pointers to these.
    cl_device_id device_;
    cl_context context_;
    cl_command_queue queue_ = nullptr;
    cl_mem data_ = nullptr;
    std::uint64_t bytes_;
    std::string description_;
    VkFFTApplication application_{};
};

}  // namespace

bool has_fourier_transforms() { return true; }

External fourier_transform(const graph::Spec& array, int axis) {
    const DType dtype = array.dtype;
    const std::int64_t length = array.shape[axis];
    const std::int64_t count = select(array.shape, graph::all_axes(axis)).product();
    const std::int64_t width = array.size() / count / length;
    return {"VkFFT", text("fft {} {} {} {}", graph::name_of(dtype), count, length, width),
            [=](runtime::Runtime& runtime) {
                return std::make_shared<VkfftPlan>(runtime, dtype, count, length, width);
            }};
}

}  // namespace frit::kernels

#else

namespace frit::kernels {

bool has_fourier_transforms() { return false; }

External fourier_transform(const graph::Spec&, int) {
    throw DeviceError("fft: this build of Frit has no VkFFT");
}

}  // namespace frit::kernels

#endif
