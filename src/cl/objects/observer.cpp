#include "cl/objects/observer.hpp"

#include <atomic>

#include "support/lock.hpp"

namespace frit::cl {
namespace {

std::shared_ptr<Observer> current;
std::atomic<bool> observed = false;  // may be read without the lock
thread_local bool in_activity = false;

}  // namespace

const std::shared_ptr<Observer>& observer() { return current; }

void set_observer(std::shared_ptr<Observer> next) {
    observed = next != nullptr;
    current = std::move(next);
}

Activity::Activity(const char* name) : name_(name) {
    if (!observed || in_activity) return;
    const EngineLock lock;
    observer_ = current;
    if (!observer_) return;
    in_activity = true;
    start_ = observer_->now();
}

Activity::~Activity() {
    if (!observer_) return;
    const EngineLock lock;
    in_activity = false;
    observer_->add_host_work(name_, start_);
    observer_ = nullptr;
}

}  // namespace frit::cl
