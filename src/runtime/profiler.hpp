#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace frit::runtime {

/// One stretch of work, in seconds since the profile began.
struct Span {
    std::string name;
    std::string device;  ///< empty for work of the host
    bool is_kernel = false;
    double enqueued = 0;
    double start = 0;
    double duration = 0;
    std::uint64_t bytes = 0;  ///< that it reads and writes, if that is known
};

struct Profile {
    std::vector<Span> spans;
    double elapsed = 0;
    double device = 0;  ///< seconds in which some command ran
    double queued = 0;  ///< seconds in which some command was enqueued and none ran
};

/// Starts to time the commands of every queue, and what the host does meanwhile.
void start_profile();

/// Waits for the commands that were timed.
Profile stop_profile();

}  // namespace frit::runtime
