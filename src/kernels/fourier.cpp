#include "kernels/fourier.hpp"

#include "frit/error.hpp"

#ifdef FRIT_HAS_VKFFT

#include <array>
#include <clocale>

#include "graph/dtype.hpp"
#include "kernels/guest.hpp"
#include "support/text.hpp"

namespace frit::kernels {
namespace {

// VkFFT prints numbers into its kernels. For that it would set the whole process's locale, and
// leave it so; this sets one thread's.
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
// VkFFT is written against the OpenCL loader, and runs as a guest of the runtime instead.
#define clBuildProgram frit::kernels::Guest::succeed
#define clCreateBuffer frit::kernels::Guest::create_buffer
#define clCreateCommandQueue frit::kernels::Guest::create_queue
#define clCreateKernel frit::kernels::Guest::create_kernel
#define clCreateProgramWithBinary(...) nullptr
#define clCreateProgramWithSource frit::kernels::Guest::create_program
#define clEnqueueNDRangeKernel frit::kernels::Guest::launch
#define clEnqueueWriteBuffer frit::kernels::Guest::write_buffer
#define clFinish frit::kernels::Guest::succeed
#define clGetDeviceInfo frit::kernels::Guest::device_info
#define clGetProgramBuildInfo(...) CL_INVALID_OPERATION
#define clGetProgramInfo(...) CL_INVALID_OPERATION
#define clReleaseCommandQueue frit::kernels::Guest::succeed
#define clReleaseKernel frit::kernels::Guest::succeed
#define clReleaseMemObject frit::kernels::Guest::release_buffer
#define clReleaseProgram frit::kernels::Guest::succeed
#define clSetKernelArg frit::kernels::Guest::set_argument
#define VKFFT_BACKEND 3
#include <vkFFT.h>

namespace frit::kernels {

class Fourier::Plan {
public:
    Plan(runtime::Runtime& runtime, DType dtype, std::int64_t length, std::int64_t count)
        : runtime_(runtime),
          guest_(runtime),
          device_(runtime.device().get()),
          context_(runtime.context().get()),
          bytes_(length * count * graph::size_of(dtype)),
          description_(text("{} lines of {} {}", count, length, graph::name_of(dtype))) {
        VkFFTConfiguration configuration{};
        configuration.FFTdim = 1;
        configuration.size[0] = length;
        configuration.numberBatches = count;
        configuration.doublePrecision = dtype == DType::complex128;
        configuration.useLUT = 1;  // it would use the fast, rough sine
        configuration.makeForwardPlanOnly = 1;
        configuration.device = &device_;
        configuration.context = &context_;
        configuration.bufferSize = &bytes_;
        call([&] { return initializeVkFFT(&application_, configuration); });
        // Its scratch memory is as large as the data, so it comes from the pool for each use.
        if (cl_mem* scratch = own_scratch()) guest_.run([&] { Guest::release_buffer(*scratch); });
    }

    ~Plan() {
        guest_.run([&] { deleteVkFFT(&application_); });
    }

    Plan(const Plan&) = delete;
    Plan& operator=(const Plan&) = delete;

    void run(const runtime::Block& memory) {
        runtime::Block block;
        if (cl_mem* scratch = own_scratch()) {
            block = runtime_.pool().allocate(application_.configuration.tempBufferSize[0]);
            *scratch = block.buffer().get();
        }
        data_ = memory.buffer().get();
        VkFFTLaunchParams parameters{};
        parameters.commandQueue = &queue_;
        parameters.buffer = &data_;
        constexpr int forward = -1;
        call([&] { return VkFFTAppend(&application_, forward, &parameters); });
        runtime_.submit();
    }

private:
    cl_mem* own_scratch() const {
        return application_.configuration.allocateTempBuffer ? application_.configuration.tempBuffer
                                                             : nullptr;
    }

    void call(const std::function<VkFFTResult()>& function) {
        const PlainLocale plain;
        VkFFTResult result = VKFFT_SUCCESS;
        guest_.run([&] { result = function(); });
        if (result == VKFFT_SUCCESS) return;
        throw DeviceError(
            text("fft: VkFFT gave the error {} for {}", static_cast<int>(result), description_));
    }

    runtime::Runtime& runtime_;
    Guest guest_;
    // VkFFT keeps pointers to these.
    cl_device_id device_;
    cl_context context_;
    cl_command_queue queue_ = nullptr;
    cl_mem data_ = nullptr;
    std::uint64_t bytes_;
    std::string description_;
    VkFFTApplication application_{};
};

bool Fourier::available() { return true; }

void Fourier::transform(DType dtype, std::int64_t length, std::int64_t count,
                        const std::function<const runtime::Block&()>& memory) {
    std::string key = text("{} {} {}", graph::name_of(dtype), length, count);
    std::shared_ptr<Plan> plan = plans_.find(key);
    if (!plan) {
        plan = std::make_shared<Plan>(runtime_, dtype, length, count);
        if (!plans_.find(key))
            plans_.insert(std::move(key), plan);  // another thread may have been quicker
    }
    plan->run(memory());
}

}  // namespace frit::kernels

#else

namespace frit::kernels {

bool Fourier::available() { return false; }

void Fourier::transform(DType, std::int64_t, std::int64_t,
                        const std::function<const runtime::Block&()>&) {
    throw DeviceError("fft: this build of Frit has no VkFFT");
}

}  // namespace frit::kernels

#endif
