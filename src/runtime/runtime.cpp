#include "runtime/runtime.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "cl/building/raw_program.hpp"
#include "cl/commands/launch.hpp"
#include "cl/driver/quirks.hpp"
#include "cl/objects/cores.hpp"
#include "cl/objects/observer.hpp"
#include "support/background.hpp"
#include "support/counters.hpp"
#include "support/hash.hpp"
#include "support/lock.hpp"
#include "support/text.hpp"

namespace frit::runtime {
namespace {

constexpr std::uint64_t launches_per_milestone = 256;
constexpr std::size_t most_milestones = 4;
constexpr std::int64_t bytes_adopted_between_marks = 64 << 20;
constexpr std::size_t most_kernels_of_context = 2048;
constexpr cl_int failed_command = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;

std::string exact_options(const cl::Device& device) {
    const cl::Quirks quirks = cl::Quirks::of(device);
    return text("-w {}{}{}", cl::rounding_option(device),
                quirks.has(cl::Quirk::cannot_run_own_optimisations) ? " -cl-opt-disable" : "",
                quirks.has(cl::Quirk::hides_sub_groups) ? " -cl-std=CL3.0" : "");
}

std::size_t build_threads(const cl::Device& device) {
    if (!cl::Quirks::of(device).has(cl::Quirk::builds_faster_on_threads)) return 1;
    return std::thread::hardware_concurrency();
}

void count_launch(std::uint64_t bytes) {
    ++counters().kernels_launched;
    ++tally().launches;
    counters().bytes_moved += bytes;
}

}  // namespace

Runtime::Runtime(cl::Queue queue, bool has_users_queue)
    : queue_(std::move(queue)),
      has_users_queue_(has_users_queue),
      is_in_order_(!(queue_.core().properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)),
      is_host_(cl::is_host_processor(device())),
      pool_(queue_, cl::Budget::of(device()), [this] { join_outside(); }),
      staging_(queue_),
      builder_(queue_.context(), device(), exact_options(device()),
               cl::DiskCache(cl::DiskCache::default_folder()), build_threads(device())) {}

std::vector<cl::GeneratedKernel> Runtime::build(const std::vector<cl::KernelSource>& sources) {
    if (!has_users_queue_) return compile(sources);
    auto& known = queue_.core().context->generated;
    if (!known) known = std::make_shared<LruCache<cl::GeneratedKernel>>(most_kernels_of_context);
    std::vector<std::string> keys;
    std::vector<cl::GeneratedKernel> kernels;
    for (const cl::KernelSource& source : sources) {
        keys.push_back(text("{} {}", reinterpret_cast<std::uintptr_t>(device().get()),
                            digest(cl::program_source({&source}))));
        if (const auto kernel = known->find(keys.back())) kernels.push_back(*kernel);
    }
    if (kernels.size() == sources.size()) return kernels;
    kernels = compile(sources);
    for (std::size_t i = 0; i < keys.size(); ++i) {
        if (known->find(keys[i])) continue;
        known->insert(keys[i], std::make_shared<cl::GeneratedKernel>(kernels[i]));
    }
    return kernels;
}

std::vector<cl::GeneratedKernel> Runtime::compile(const std::vector<cl::KernelSource>& sources) {
    const cl::Activity activity("build");
    cl::throw_if_forked();
    const auto built = std::make_shared<cl::KernelBuilder::Result>();
    interruptibly([built, builder = builder_, sources] { *built = builder.build(sources); });
    counters().kernels_compiled += built->compiled;
    counters().programs_built += built->programs;
    return std::move(built->kernels);
}

void Runtime::launch(const cl::GeneratedKernel& kernel, const cl::Sizes& global,
                     const cl::Sizes& local, std::uint64_t bytes) {
    launched(kernel.launch(queue_, global, local, bytes, next_launch()));
    count_launch(bytes);
}

void Runtime::launch(const cl::GeneratedKernel& kernel, const cl::Piece& piece,
                     std::uint64_t bytes) {
    launched(kernel.launch_piece(queue_, piece, bytes, next_launch()));
    count_launch(bytes);
    queue_.flush();  // a watchdog may time all that a driver submits together
}

void Runtime::launch(const cl::Kernel& kernel, const cl::Range& range,
                     std::span<const cl::Argument> arguments) {
    launched(cl::launch_and_forget(kernel, queue_, range, arguments, next_launch()));
}

bool Runtime::next_launch() {
    join_outside();
    return ++launches_ % launches_per_milestone == 0 || has_users_queue_;
}

// A user's queue may wait for a user event that is still unset, so it is never throttled.
void Runtime::launched(cl::Event done) {
    if (has_users_queue_) {
        latest_ = std::move(done);
        has_new_commands_ = false;
    } else if (done && launches_ % launches_per_milestone == 0) {
        milestones_.push_back(std::move(done));
    }
}

bool Runtime::is_in(const cl::Context& context) const {
    return queue_.core().context->same(context.core());
}

void Runtime::throttle() {
    while (milestones_.size() > most_milestones) {
        const cl::Event oldest = std::move(milestones_.front());
        milestones_.pop_front();
        oldest.wait();
    }
}

void Runtime::throttle_adoption(std::int64_t bytes) {
    bytes_adopted_ += bytes;
    if (bytes_adopted_ < bytes_adopted_between_marks) return;
    bytes_adopted_ = 0;
    const cl::Event earlier = std::exchange(adoption_mark_, queue_.marker());
    if (earlier) earlier.wait();
}

void Runtime::synchronize() {
    ++counters().waits;
    join_outside();
    queue_.finish();
}

Block Runtime::upload(const void* source, std::size_t size) {
    Block block = pool_.allocate(size);
    overwrite(block, source, size);
    return block;
}

void Runtime::overwrite(const Block& target, const void* source, std::size_t size) {
    const cl::Activity activity("upload");
    tally().bytes_copied += static_cast<std::int64_t>(size);
    join_outside();
    staging_.upload(target.buffer(), source, size);
    // Staging may have released the lock, so another thread may have called `outstanding` before
    // the last copy.
    join_outside();
}

void Runtime::copy(const Block& target, const Block& source, std::size_t size) {
    join_outside();
    cl::copy(queue_, target.buffer(), source.buffer(), {size});
    counters().bytes_moved += 2 * size;
}

Block Runtime::duplicate(const Block& source, std::size_t size) {
    Block block = pool_.allocate(size);
    copy(block, source, size);
    return block;
}

void Runtime::download(const Block& source, std::size_t offset, void* target, std::size_t size) {
    if (cl::observer()) synchronize();  // so that waiting for kernels does not count as copying
    ++counters().waits;
    const cl::Activity activity("download");
    ++tally().waits;
    tally().bytes_copied += static_cast<std::int64_t>(size);
    join_outside();
    staging_.download(source.buffer(), offset, target, size);
}

cl::Mapping Runtime::map(const Block& block) {
    ++counters().waits;
    ++tally().waits;
    join_outside();
    const cl::Mapping mapping(queue_, block.buffer(), CL_MAP_READ | CL_MAP_WRITE, 0,
                              block.buffer().size());
    mapping.ready().wait();
    return mapping;
}

void Runtime::unmap(const cl::Mapping& mapping) {
    join_outside();
    mapping.unmap();
}

cl::WaitList Runtime::outstanding() {
    if (!sharers_.empty()) join_outside();
    if (std::exchange(has_new_commands_, false)) latest_ = queue_.marker();
    return latest_ ? cl::WaitList{latest_} : cl::WaitList{};
}

void Runtime::follow(cl::Event outside) {
    latest_ = std::move(outside);
    must_join_ = true;
}

void Runtime::wait_for(const cl::Event& event) {
    if (event.queue_core().get() == &queue_.core()) return;
    queue_.barrier({event});
    has_new_commands_ = true;
}

void Runtime::share_with(const cl::Queue& other) {
    if (std::exchange(has_new_commands_, false)) latest_ = queue_.marker();
    if (latest_ && !latest_.complete()) other.barrier({latest_});
    if (std::ranges::find(sharers_, other) == sharers_.end()) sharers_.push_back(other);
}

void Runtime::join_outside() {
    throw_if_failed();
    has_new_commands_ = true;
    if (!is_in_order_) queue_.barrier();
    for (; !sharers_.empty(); sharers_.pop_back()) queue_.barrier({sharers_.back().marker()});
    if (!must_join_) return;
    try {
        if (!latest_.complete()) queue_.barrier({latest_});
    } catch (const cl::Error& error) {
        if (error.status() == failed_command) queue_.core().failure = failed_command;
        throw;
    }
    must_join_ = false;
}

// Nothing tells which arrays a failed command should have written, so all count as lost. On a
// user's queue, failures are left to the user.
void Runtime::throw_if_failed() const {
    const cl_int status = queue_.core().failure;
    if (has_users_queue_ || status == CL_SUCCESS) return;
    throw cl::Error(
        status, "an earlier command",
        text("the arrays on {} are lost, so start the process again", queue_.core().device_name));
}

}  // namespace frit::runtime
