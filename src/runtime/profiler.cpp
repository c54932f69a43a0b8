#include "runtime/profiler.hpp"

#include <utility>

namespace frit::runtime {
namespace {

constexpr std::size_t most_events_held = 1024;

}  // namespace

double Profiler::now() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - began_).count();
}

void Profiler::add_kernel(std::string name, std::uint64_t bytes, double enqueued, cl::Event event) {
    in_flight_.push_back({spans_.size(), std::move(event)});
    spans_.push_back({std::move(name), true, enqueued, 0, bytes});
    if (in_flight_.size() > most_events_held) resolve_completed();
}

void Profiler::add_host_work(std::string name, double start) {
    spans_.push_back({std::move(name), false, start, now() - start, 0});
}

void Profiler::resolve_completed() {
    for (; !in_flight_.empty() && in_flight_.front().event.complete(); in_flight_.pop_front()) {
        const cl::Event& event = in_flight_.front().event;
        Span& span = spans_[in_flight_.front().span];
        const auto since_queued = [&](cl_profiling_info which) {
            const std::uint64_t queued = event.time(CL_PROFILING_COMMAND_QUEUED);
            return static_cast<double>(static_cast<std::int64_t>(event.time(which) - queued)) / 1e9;
        };
        // The device has a clock of its own; the two meet at the moment of the launch.
        const double delay = since_queued(CL_PROFILING_COMMAND_START);
        span.start += delay;
        span.duration = since_queued(CL_PROFILING_COMMAND_END) - delay;
    }
}

std::vector<Span> Profiler::finish() {
    resolve_completed();
    return std::move(spans_);
}

}  // namespace frit::runtime
