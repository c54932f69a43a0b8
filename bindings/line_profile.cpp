#include "line_profile.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <chrono>
#include <deque>
#include <map>

#include "cl/objects/deferred_release.hpp"
#include "cl/objects/observer.hpp"
#include "frit/cl/error.hpp"
#include "placement/caller.hpp"
#include "support/counters.hpp"
#include "support/lock.hpp"

namespace frit::python {
namespace {

/// Times are in seconds.
struct LineCost {
    SourceLine where;
    std::int64_t calls = 0;
    double host = 0;
    double device = 0;
    std::int64_t launches = 0;
    double waiting = 0;
    std::int64_t waits = 0;
    double copying = 0;
    std::int64_t bytes_copied = 0;
    double building = 0;
    std::int64_t builds = 0;
    std::int64_t fallbacks = 0;
};

/// The call that this thread is timing.
struct TimedCall {
    LineCost* line = nullptr;
    double start = 0;
    double counted_elsewhere = 0;
};

thread_local TimedCall timed_call;

class LineObserver : public cl::Observer {
public:
    double now() const override {
        return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
            .count();
    }

    LineCost& current_line() {
        if (timed_call.line) return *timed_call.line;
        const SourceLine where = PyGILState_Check() ? users_line() : SourceLine();
        LineCost& line = lines_[where];
        line.where = where;
        return line;
    }

    void add_device_work(const cl::Work& work, const std::string& /*device*/, double /*enqueued*/,
                         cl::Event event) override {
        count_ended();
        if (!work.is_kernel) return;
        LineCost& line = current_line();
        ++line.launches;
        in_flight_.emplace_back(&line, std::move(event));
    }

    void add_host_work(const char* name, double start) override {
        const std::string_view kind = name;
        if (kind == "plan" || kind == "launch") return;
        LineCost& line = current_line();
        const double seconds = now() - start;
        timed_call.counted_elsewhere += seconds;
        (kind == "build" ? line.building : kind == "wait" ? line.waiting : line.copying) += seconds;
        if (kind == "build") {
            const auto compiled = static_cast<std::int64_t>(counters().kernels_compiled);
            line.builds += std::max<std::int64_t>(compiled - std::exchange(compiled_, compiled), 0);
        }
        line.waits += kind == "wait" ? 1 : 0;
        thread_local std::int64_t copied_before = 0;
        line.bytes_copied +=
            tally().bytes_copied - std::exchange(copied_before, tally().bytes_copied);
    }

    std::vector<LineCost> lines() {
        count_ended();
        std::vector<LineCost> all;
        all.reserve(lines_.size());
        for (const auto& [where, line] : lines_) all.push_back(line);
        return all;
    }

private:
    void count_ended() {
        for (; !in_flight_.empty() && cl::has_ended(in_flight_.front().second.get());
             in_flight_.pop_front()) {
            const auto& [line, event] = in_flight_.front();
            try {
                line->device += static_cast<double>(event.time(CL_PROFILING_COMMAND_END) -
                                                    event.time(CL_PROFILING_COMMAND_START)) /
                                1e9;
            } catch (const cl::Error&) {  // NOLINT(bugprone-empty-catch): it failed, with no times
            }
        }
    }

    std::map<SourceLine, LineCost> lines_;
    std::deque<std::pair<LineCost*, cl::Event>> in_flight_;
    std::int64_t compiled_ = 0;  ///< kernels, at the last build or load
};

// It is never destroyed, since other threads may be in a call.
const std::shared_ptr<LineObserver>& line_observer() {
    static const auto& only = *new std::shared_ptr(std::make_shared<LineObserver>());
    return only;
}

}  // namespace

void LineTimer::start() noexcept {
    if (timed_call.line) return;
    const EngineLock lock;
    timed_call = {&line_observer()->current_line(), line_observer()->now()};
    is_running_ = true;
}

void LineTimer::stop() noexcept {
    const TimedCall ended = std::exchange(timed_call, {});
    ++ended.line->calls;
    ended.line->host += line_observer()->now() - ended.start - ended.counted_elsewhere;
}

void note_fallback_in_profile() {
    if (profiles_lines) ++line_observer()->current_line().fallbacks;
}

void bind_line_profile(nb::module_& module) {
    nb::class_<LineCost>(module, "LineCost")
        .def_prop_ro("file",
                     [](const LineCost& self) {
                         return self.where.file ? nb::borrow(self.where.file) : nb::none();
                     })
        .def_prop_ro("number", [](const LineCost& self) { return self.where.number; })
        .def_ro("calls", &LineCost::calls)
        .def_ro("host", &LineCost::host)
        .def_ro("device", &LineCost::device)
        .def_ro("launches", &LineCost::launches)
        .def_ro("waiting", &LineCost::waiting)
        .def_ro("waits", &LineCost::waits)
        .def_ro("copying", &LineCost::copying)
        .def_ro("bytes_copied", &LineCost::bytes_copied)
        .def_ro("building", &LineCost::building)
        .def_ro("builds", &LineCost::builds)
        .def_ro("fallbacks", &LineCost::fallbacks);
    module.def("start_line_profile", [] {
        const EngineLock lock;
        cl::set_observer(line_observer());
        profiles_lines = true;
    });
    module.def("stop_line_profile", [] {
        const EngineLock lock;
        profiles_lines = false;
        cl::set_observer(nullptr);
        return line_observer()->lines();
    });
}

}  // namespace frit::python
