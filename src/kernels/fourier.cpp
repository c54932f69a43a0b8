#include "kernels/fourier.hpp"

#include "frit/error.hpp"

#ifdef FRIT_HAS_VKFFT

#include <algorithm>
#include <array>
#include <bit>
#include <clocale>

#include "graph/dtype.hpp"
#include "kernels/vkfft_adapter.hpp"
#include "os/locale.hpp"
#include "support/text.hpp"

namespace frit::kernels {
namespace {

// VkFFT prints numbers into its kernels. To do so version 1.2 would set the whole process's locale
// and never restore it. So it runs under `with_plain_locale` instead.
[[maybe_unused]] char* keep_locale(int /*category*/, const char* /*name*/) { return nullptr; }

}  // namespace
}  // namespace frit::kernels

#define setlocale frit::kernels::keep_locale
// VkFFT is written against the OpenCL loader, and these macros give it the runtime instead.
#define clBuildProgram frit::kernels::VkfftAdapter::succeed
#define clCreateBuffer frit::kernels::VkfftAdapter::create_buffer
#define clCreateCommandQueue frit::kernels::VkfftAdapter::create_queue
#define clCreateKernel frit::kernels::VkfftAdapter::create_kernel
#define clCreateProgramWithBinary(...) nullptr
#define clCreateProgramWithSource frit::kernels::VkfftAdapter::create_program
#define clEnqueueNDRangeKernel frit::kernels::VkfftAdapter::launch
#define clEnqueueReadBuffer frit::kernels::VkfftAdapter::read_buffer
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

constexpr std::size_t usual_group = 128;  // what VkFFT aims at by itself

class VkfftPlan final : public ExternalKernel {
public:
    VkfftPlan(runtime::Runtime& runtime, const Fourier& how, std::size_t largest_group)
        : adapter_(runtime, largest_group),
          device_(runtime.device().get()),
          context_(runtime.context().get()),
          how_(how),
          bytes_(how.count * (is_real() ? how.length / 2 + 1 : how.length) * how.width *
                 graph::size_of(how.dtype)),
          signal_bytes_(how.count * how.length * graph::size_of(how.dtype) / 2) {
        VkFFTConfiguration configuration{};
        configuration.FFTdim = how.width > 1 ? 2 : 1;
        configuration.omitDimension[0] = how.width > 1;
        configuration.size[0] = how.width;
        configuration.size[configuration.FFTdim - 1] = how.length;
        configuration.numberBatches = how.count;
        configuration.doublePrecision = how.dtype == DType::complex128;
        configuration.aimThreads = std::min(usual_group, largest_group);
        configuration.useLUT = 1;  // otherwise VkFFT would use the fast, inaccurate sine
        configuration.makeForwardPlanOnly = !is_inverse();
        configuration.makeInversePlanOnly = is_inverse();
        if (is_real()) {
            configuration.performR2C = 1;
            // Two merged lines would share their rounding errors, and a NaN.
            configuration.disableMergeSequencesR2C = 1;
            configuration.isInputFormatted = 1;
            configuration.inverseReturnToInputBuffer = 1;
            configuration.inputBufferStride[0] = how.length;
            configuration.inputBufferSize = &signal_bytes_;
        }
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
        if (is_real()) {
            signal_ = buffers[1]->get();
            parameters.inputBuffer = &signal_;
        }
        call([&] { return VkFFTAppend(&application_, is_inverse() ? 1 : -1, &parameters); });
    }

private:
    bool is_real() const { return how_.kind != Fourier::Kind::complex; }
    bool is_inverse() const { return how_.kind == Fourier::Kind::to_real; }

    cl_mem* own_scratch() const {
        return application_.configuration.allocateTempBuffer ? application_.configuration.tempBuffer
                                                             : nullptr;
    }

    void call(const std::function<VkFFTResult()>& function) {
        VkFFTResult result = VKFFT_SUCCESS;
        os::with_plain_locale([&] { adapter_.run([&] { result = function(); }); });
        if (result == VKFFT_SUCCESS) return;
        throw DeviceError(text("fft: VkFFT gave the error {} for {} lines of {} {}",
                               static_cast<int>(result), how_.count * how_.width, how_.length,
                               graph::name_of(how_.dtype)));
    }

    VkfftAdapter adapter_;
    // VkFFT keeps pointers to these.
    cl_device_id device_;
    cl_context context_;
    cl_command_queue queue_ = nullptr;
    cl_mem data_ = nullptr;
    cl_mem signal_ = nullptr;
    Fourier how_;
    std::uint64_t bytes_;
    std::uint64_t signal_bytes_;
    VkFFTApplication application_{};
};

std::shared_ptr<VkfftPlan> plan_within_limits(runtime::Runtime& runtime, const Fourier& how) {
    auto largest_group = runtime.device().info(CL_DEVICE_MAX_WORK_GROUP_SIZE).as<std::size_t>();
    while (true) {
        try {
            return std::make_shared<VkfftPlan>(runtime, how, largest_group);
        } catch (const VkfftAdapter::GroupTooLarge& refusal) {
            if (refusal.allowed >= largest_group) throw;
            largest_group = std::bit_floor(refusal.allowed);
        }
    }
}

}  // namespace

bool has_fourier_transforms() { return true; }

External fourier_transform(const Fourier& how) {
    return {"VkFFT",
            text("fft {} {} {} {} {}", static_cast<int>(how.kind), graph::name_of(how.dtype),
                 how.count, how.length, how.width),
            [=](runtime::Runtime& runtime) { return plan_within_limits(runtime, how); }};
}

}  // namespace frit::kernels

#else

namespace frit::kernels {

bool has_fourier_transforms() { return false; }

External fourier_transform(const Fourier&) {
    throw DeviceError("fft: this build of Frit has no VkFFT");
}

}  // namespace frit::kernels

#endif
