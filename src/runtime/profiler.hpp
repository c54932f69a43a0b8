#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "cl/event.hpp"

namespace frit::runtime {

/// One stretch of work, in seconds since the profile began.
struct Span {
    std::string name;
    bool on_device = false;
    double start = 0;
    double duration = 0;
    std::uint64_t bytes = 0;  ///< that a kernel reads and writes
};

/// Collects the kernels of a profiling queue, and what the host does meanwhile.
class Profiler {
public:
    /// Seconds since the profile began.
    double now() const;

    /// `enqueued` is `now()` just before the launch.
    void add_kernel(std::string name, std::uint64_t bytes, double enqueued, cl::Event event);
    void add_host_work(std::string name, double start);

    /// Every kernel must be complete.
    std::vector<Span> finish();

private:
    struct InFlight {
        std::size_t span;
        cl::Event event;
    };

    void resolve_completed();

    std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
    std::vector<Span> spans_;
    std::deque<InFlight> in_flight_;
};

}  // namespace frit::runtime
