#include "cl/objects/budget.hpp"

#include <algorithm>
#include <map>
#include <thread>

#include "cl/objects/deferred_release.hpp"
#include "cl/objects/exit.hpp"
#include "support/counters.hpp"
#include "support/lock.hpp"
#include "support/settings.hpp"
#include "support/text.hpp"

namespace frit::cl {

Budget::Budget(const Device& device)
    : device_(device),
      name_(device.name()),
      device_memory_(device.info(CL_DEVICE_GLOBAL_MEM_SIZE).as<cl_ulong>()),
      limit_(device_memory_) {
    if (const auto limit = setting("FRIT_MEMORY_LIMIT")) {
        set_limit(parse_bytes("FRIT_MEMORY_LIMIT", *limit));
    }
}

Budget& Budget::of(const Device& device) {
    static auto& all = *new std::map<cl_device_id, Budget>;
    const EngineLock lock;
    return all.try_emplace(device.get(), device).first->second;
}

void Budget::set_limit(std::uint64_t bytes) {
    limit_ = std::min(bytes, device_memory_);
    for (Reserve* reserve : reserves_) reserve->shrink_idle(0);
}

std::uint64_t Budget::room() const {
    return limit_ - std::min(limit_, of_pools_ + (has_own_limit() ? of_users_ : 0));
}

std::optional<std::string> Budget::shortage(std::uint64_t bytes, Holder holder) {
    if (bytes <= room() || (holder == Holder::user && !has_own_limit())) return std::nullopt;
    // Waiting can only free the memory that commands in flight keep alive.
    if (bytes <= limit_ && !kept_events().empty()) finish_without_unlocking(device_);
    if (bytes <= room()) return std::nullopt;
    return refusal(bytes, describe());
}

void Budget::make_room(std::uint64_t bytes) {
    std::uint64_t spare = room() - std::min(room(), bytes);
    for (Reserve* reserve : reserves_) {
        reserve->shrink_idle(spare);
        spare -= reserve->idle_bytes();
    }
}

void Budget::count(std::int64_t bytes, Holder holder) {
    (holder == Holder::pool ? of_pools_ : of_users_) += bytes;
    Counters& all = counters();
    all.bytes_in_use += bytes;
    all.peak_bytes = std::max(all.peak_bytes, all.bytes_in_use);
}

bool Budget::relieve(cl_int status) {
    if (!Error(status, "").out_of_memory()) return false;
    for (Reserve* reserve : reserves_) reserve->shrink_idle(0);
    return finish_without_unlocking(device_);
}

std::string Budget::describe() const {
    return text("{} of {} in use{}", bytes_text(of_pools_ + of_users_), bytes_text(limit_),
                has_own_limit() ? " (FRIT_MEMORY_LIMIT)" : "");
}

std::string Budget::refusal(std::uint64_t bytes, const std::string& why) const {
    return text("cannot allocate {} on {}: {}", bytes_text(bytes), name_, why);
}

Usage::Usage(const Device& device, std::size_t bytes, const char* routine) {
    const EngineLock lock;
    budget_ = &Budget::of(device);
    if (const auto why = budget_->shortage(bytes, Budget::Holder::user)) {
        throw Error(CL_MEM_OBJECT_ALLOCATION_FAILURE, routine, *why);
    }
    budget_->make_room(bytes);
    bytes_ = static_cast<std::int64_t>(bytes);
    budget_->count(bytes_, Budget::Holder::user);
}

Usage::~Usage() {
    if (bytes_ == 0) return;
    const EngineLock lock;
    budget_->count(-bytes_, Budget::Holder::user);
}

bool relieve(const Device& device, cl_int status, int round) {
    constexpr int most_rounds = 3;
    const EngineLock lock;
    if (round == most_rounds || !Budget::of(device).relieve(status)) return false;
    std::this_thread::sleep_for(round * round * std::chrono::milliseconds(5));
    return true;
}

}  // namespace frit::cl
