#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "frit/cl/event.hpp"

namespace frit::cl {

/// A command that keeps a device busy.
struct Work {
    std::string_view name;
    bool is_kernel = false;
    std::uint64_t bytes = 0;  ///< that it reads and writes, if that is known
};

/// Is told of the work of every queue, and of what the host does meanwhile. It is called with the
/// engine lock held. Times are in seconds, on the observer's own clock.
class Observer {
public:
    virtual ~Observer() = default;

    virtual double now() const = 0;
    /// `event` has profiling times. `enqueued` is the value of `now()` just before the enqueue.
    virtual void add_device_work(const Work& work, const std::string& device, double enqueued,
                                 Event event) = 0;
    virtual void add_host_work(const char* name, double start) = 0;
};

/// The one observer, or null. Hold the engine lock.
const std::shared_ptr<Observer>& observer();
void set_observer(std::shared_ptr<Observer> next);

/// While this object lives, the observer counts the thread's time as host work of that name, unless
/// an outer activity counts it already.
class Activity {
public:
    explicit Activity(const char* name);
    ~Activity();
    Activity(const Activity&) = delete;
    Activity& operator=(const Activity&) = delete;

private:
    std::shared_ptr<Observer> observer_;
    const char* name_;
    double start_ = 0;
};

}  // namespace frit::cl
