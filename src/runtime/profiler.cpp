#include "runtime/profiler.hpp"

#include <algorithm>
#include <chrono>
#include <deque>
#include <utility>

#include "cl/objects/deferred_release.hpp"
#include "cl/objects/observer.hpp"
#include "support/lock.hpp"

namespace frit::runtime {
namespace {

constexpr std::size_t most_events_held = 1024;

// The seconds up to `end` in which some command has passed its `from` and is not over.
double covered(const std::vector<Span>& spans, double Span::* from, double end) {
    std::vector<std::pair<double, double>> intervals;
    for (const Span& span : spans) {
        if (span.device.empty()) continue;
        intervals.emplace_back(span.*from, std::min(span.start + span.duration, end));
    }
    std::sort(intervals.begin(), intervals.end());
    double total = 0;
    double reached = 0;
    for (const auto& [first, last] : intervals) {
        total += std::max(last - std::max(first, reached), 0.0);
        reached = std::max(reached, last);
    }
    return total;
}

class Profiler : public cl::Observer {
public:
    double now() const override {
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - began_).count();
    }

    void add_device_work(const cl::Work& work, const std::string& device, double enqueued,
                         cl::Event event) override {
        in_flight_.push_back({spans_.size(), std::move(event)});
        spans_.push_back(
            {std::string(work.name), device, work.is_kernel, enqueued, enqueued, 0, work.bytes});
        if (in_flight_.size() > most_events_held) resolve_ended();
    }

    void add_host_work(const char* name, double start) override {
        spans_.push_back(
            {.name = name, .enqueued = start, .start = start, .duration = now() - start});
    }

    Profile finish() {
        const double start = now();
        // Waiting for the newest command first usually makes the other waits return at once.
        for (std::size_t i = in_flight_.size(); i-- > 0;) {
            try {
                in_flight_[i].event.wait();
            } catch (const cl::Error&) {  // NOLINT(bugprone-empty-catch)
                                          // Whoever waits for that command gets the error.
            }
        }
        add_host_work("wait", start);
        Profile profile{.elapsed = now()};
        resolve_ended();
        profile.device = covered(spans_, &Span::start, profile.elapsed);
        profile.queued = covered(spans_, &Span::enqueued, profile.elapsed) - profile.device;
        profile.spans = std::exchange(spans_, {});
        return profile;
    }

    std::shared_ptr<cl::Observer> suspended;

private:
    struct InFlight {
        std::size_t span;
        cl::Event event;
    };

    void resolve_ended() {
        for (; !in_flight_.empty() && cl::has_ended(in_flight_.front().event.get());
             in_flight_.pop_front()) {
            try {
                resolve(in_flight_.front().event, spans_[in_flight_.front().span]);
            } catch (const cl::Error&) {  // NOLINT(bugprone-empty-catch)
                                          // A failed command has no times.
            }
        }
    }

    // The device has a clock of its own. It is aligned with the host's at the moment of the
    // enqueue.
    static void resolve(const cl::Event& event, Span& span) {
        const auto since_queued = [&](cl_profiling_info which) {
            const std::uint64_t queued = event.time(CL_PROFILING_COMMAND_QUEUED);
            return static_cast<double>(static_cast<std::int64_t>(event.time(which) - queued)) / 1e9;
        };
        const double delay = since_queued(CL_PROFILING_COMMAND_START);
        span.duration = since_queued(CL_PROFILING_COMMAND_END) - delay;
        span.start += std::max(delay, 0.0);
    }

    std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
    std::vector<Span> spans_;
    std::deque<InFlight> in_flight_;
};

}  // namespace

void start_profile() {
    const EngineLock lock;
    if (std::dynamic_pointer_cast<Profiler>(cl::observer()))
        throw ValueError("profile: another profile is running; they do not nest");
    const auto profiler = std::make_shared<Profiler>();
    profiler->suspended = cl::observer();
    cl::set_observer(profiler);
}

Profile stop_profile() {
    const EngineLock lock;
    const auto profiler = std::dynamic_pointer_cast<Profiler>(cl::observer());
    if (!profiler) throw ValueError("profile: none is running");
    cl::set_observer(profiler->suspended);
    return profiler->finish();
}

}  // namespace frit::runtime
