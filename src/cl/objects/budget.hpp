#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "frit/cl/device.hpp"

namespace frit::cl {

/// A holder of idle memory, such as a pool, which frees it on request.
class Reserve {
public:
    virtual ~Reserve() = default;
    virtual std::uint64_t idle_bytes() const = 0;
    virtual void shrink_idle(std::uint64_t most_bytes) = 0;
};

/// The memory that this process holds on one device. Hold the engine lock; no call releases it.
class Budget {
public:
    /// A user's objects may lie on the host or be swapped out by the driver, so they count only
    /// against a limit that is below the device's memory.
    enum class Holder : std::uint8_t { pool, user };

    /// The limit is `FRIT_MEMORY_LIMIT`, and at most the device's memory.
    explicit Budget(const Device& device);
    /// The device's one budget, which lasts as long as the process.
    static Budget& of(const Device& device);

    std::uint64_t limit() const { return limit_; }
    /// Sets the limit, and frees all reserves.
    void set_limit(std::uint64_t bytes);
    std::uint64_t room() const;

    void add(Reserve& reserve) { reserves_.push_back(&reserve); }
    void remove(Reserve& reserve) { std::erase(reserves_, &reserve); }

    /// Returns the reason if `bytes` more do not fit, even after the work in flight has ended.
    std::optional<std::string> shortage(std::uint64_t bytes, Holder holder);
    /// Frees reserves until new memory of that size fits beside them.
    void make_room(std::uint64_t bytes);
    void count(std::int64_t bytes, Holder holder);

    /// Call this when the driver has refused a call with `status`. If memory may be the cause, it
    /// frees all reserves and waits for the work in flight. Returns whether another try may help.
    bool relieve(cl_int status);

    /// As in "2.0 GiB of 8.0 GiB in use".
    std::string describe() const;
    std::string refusal(std::uint64_t bytes, const std::string& why) const;

private:
    bool has_own_limit() const { return limit_ < device_memory_; }

    Device device_;
    std::string name_;
    std::uint64_t device_memory_;
    std::uint64_t limit_;
    std::uint64_t of_pools_ = 0;
    std::uint64_t of_users_ = 0;
    std::vector<Reserve*> reserves_;
};

/// Counts some bytes as a user's memory in use, for as long as it lives.
class Usage {
public:
    Usage() = default;
    /// Throws if the limit leaves no room.
    Usage(const Device& device, std::size_t bytes, const char* routine);
    Usage(Usage&& other) noexcept
        : budget_(other.budget_), bytes_(std::exchange(other.bytes_, 0)) {}
    Usage& operator=(Usage&&) = delete;
    ~Usage();

private:
    Budget* budget_ = nullptr;
    std::int64_t bytes_ = 0;
};

/// Calls `Budget::relieve` under the engine lock. Later rounds pause longer, and the last gives up.
bool relieve(const Device& device, cl_int status, int round);

/// Runs `call`, which returns a status, and retries it while freeing memory may help. See
/// `Quirk::frees_memory_late`.
template <class Call>
cl_int with_relief(const Device& device, const Call& call) {
    for (int round = 0;; ++round) {
        const cl_int status = call();
        if (status == CL_SUCCESS || !relieve(device, status, round)) return status;
    }
}

}  // namespace frit::cl
