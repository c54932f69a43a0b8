#include "support/background.hpp"

#include <atomic>
#include <future>
#include <thread>
#include <utility>

#include "support/lock.hpp"

namespace frit {
namespace {

std::atomic<int> running = 0;

}  // namespace

void interruptibly(std::function<void()> work) {
    if (!can_be_interrupted()) return blocking(work);
    std::packaged_task<void()> task(std::move(work));
    std::future<void> outcome = task.get_future();
    blocking([&] {
        ++running;
        try {
            std::thread([task = std::move(task)]() mutable {
                std::exchange(task, {})();
                --running;
            }).detach();
        } catch (...) {
            --running;
            throw;
        }
        while (outcome.wait_for(interrupt_period) != std::future_status::ready) {
            throw_if_interrupted();
        }
    });
    outcome.get();
}

bool has_background_work() { return running > 0; }

}  // namespace frit
