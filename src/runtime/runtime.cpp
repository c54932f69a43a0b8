#include "runtime/runtime.hpp"

#include <utility>

#include "runtime/counters.hpp"
#include "support/lock.hpp"

namespace frit::runtime {
namespace {

constexpr std::uint64_t launches_per_milestone = 256;
constexpr std::size_t most_milestones = 4;

std::string exact_options(const cl::Device& device) {
    const auto single = device.info<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG);
    const bool can_round = (single & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    return can_round ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w";
}

}  // namespace

Runtime::Runtime(cl::Queue queue)
    : plain_queue_(queue),
      queue_(std::move(queue)),
      pool_(queue_),
      transfers_(queue_),
      builder_(queue_.context(), device(), exact_options(device()),
               cl::DiskCache(cl::DiskCache::default_folder())) {}

std::vector<cl::Kernel> Runtime::build(const std::vector<cl::KernelSource>& sources) {
    const Activity activity(*this, "build");
    cl::throw_if_forked();
    cl::KernelBuilder::Result built;
    blocking([&] { built = builder_.build(sources); });
    counters().kernels_compiled += built.compiled;
    counters().programs_built += built.compiled > 0 ? 1 : 0;
    return std::move(built.kernels);
}

void Runtime::launch(const cl::Kernel& kernel, std::size_t global, std::size_t local,
                     std::uint64_t bytes) {
    const bool milestone = ++launches_ % launches_per_milestone == 0;
    const double enqueued = profiler_ ? profiler_->now() : 0;
    cl::Event done = queue_.launch(kernel, global, local, milestone || profiler_);
    ++counters().kernels_launched;
    counters().bytes_moved += bytes;
    if (milestone) milestones_.push_back(done);
    if (profiler_) profiler_->add_kernel(kernel.name(), bytes, enqueued, std::move(done));
}

void Runtime::throttle() {
    while (milestones_.size() > most_milestones) {
        const Activity activity(*this, "wait");
        const cl::Event oldest = std::move(milestones_.front());
        milestones_.pop_front();
        queue_.wait(oldest);
    }
}

void Runtime::synchronize() {
    const Activity activity(*this, "wait");
    queue_.wait(queue_.marker());
}

Block Runtime::upload(const void* source, std::size_t size) {
    const Activity activity(*this, "upload");
    Block block = pool_.allocate(size);
    transfers_.upload(block.buffer(), source, size);
    return block;
}

void Runtime::download(const Block& source, std::size_t offset, void* target, std::size_t size) {
    if (profiler_) synchronize();  // so that waiting for kernels does not count as copying
    const Activity activity(*this, "download");
    transfers_.download(source.buffer(), offset, target, size);
}

// Timing slows a queue's launches on some drivers, so only a profile pays for it.
void Runtime::start_profile() {
    synchronize();
    if (profiler_) throw ValueError("profile: another profile is running; they do not nest");
    switch_queue(cl::Queue(queue_.context(), device(), CL_QUEUE_PROFILING_ENABLE));
    profiler_ = std::make_shared<Profiler>();
}

std::vector<Span> Runtime::stop_profile() {
    if (!profiler_) throw ValueError("profile: none is running");
    const std::shared_ptr<Profiler> profiler = std::exchange(profiler_, nullptr);
    const double start = profiler->now();
    switch_queue(plain_queue_);
    profiler->add_host_work("wait", start);
    return profiler->finish();
}

void Runtime::switch_queue(cl::Queue next) {
    finish();
    queue_ = std::move(next);
}

Runtime::Activity::Activity(const Runtime& runtime, const char* name)
    : profiler_(runtime.profiler_), name_(name), start_(profiler_ ? profiler_->now() : 0) {}

Runtime::Activity::~Activity() {
    if (profiler_) profiler_->add_host_work(name_, start_);
}

}  // namespace frit::runtime
