#include <condition_variable>
#include <deque>
#include <mutex>

#include "cl/objects/cores.hpp"
#include "cl/objects/exit.hpp"
#include "cl/objects/user_events.hpp"
#include "front.hpp"
#include "opencl/host.hpp"
#include "opencl/queries.hpp"
#include "support/lock.hpp"

namespace frit::python {
namespace {

using cl::Event;

/// Takes callbacks from the driver's threads to `frit.cl._callbacks`.
class Mailbox {
public:
    struct Call {
        nb::handle function;
        cl::Owner owner;
        cl_int status = 0;
    };

    /// It lasts as long as the process.
    static Mailbox& opened() {
        static Mailbox* only = nullptr;
        if (only) return *only;
        only = new Mailbox;
        front::start_event_callbacks(nb::cpp_function([] { return only->next(); }));
        return *only;
    }

    void post(Call call) {
        const std::lock_guard lock(mutex_);
        calls_.push_back(std::move(call));
        posted_.notify_one();
    }

private:
    nb::tuple next() {
        Call call;
        blocking([&] {
            std::unique_lock lock(mutex_);
            posted_.wait(lock, [&] { return !calls_.empty(); });
            call = std::move(calls_.front());
            calls_.pop_front();
        });
        return nb::make_tuple(call.function, call.status);
    }

    std::mutex mutex_;
    std::condition_variable posted_;
    std::deque<Call> calls_;
};

void set_callback(const Event& event, cl_int when, const nb::callable& callback) {
    event.when(when, [&mailbox = Mailbox::opened(), function = nb::handle(callback),
                      owner = owner_of(callback)](cl_int status) {
        mailbox.post({function, owner, status});
    });
}

void wait_on(nb::handle event) {
    wait(nb::cast<const Event&>(event));
    if (auto* nanny = instance<NannyEvent>(event)) nanny->ward = nb::none();
}

void wait_for_events(nb::handle events) {
    const nb::list all(events);
    for (const Event& event : to_wait_list(all)) event.flush();
    for (const nb::handle event : all) wait_on(event);
}

nb::object event_answer(nb::handle self, const Constants& queries, cl_uint name) {
    const auto& event = nb::cast<const Event&>(self);
    const auto& queue = event.queue_core();
    if (name == CL_EVENT_CONTEXT && queue) return nb::cast(cl::Context(queue->context));
    return to_python(queries, name, event.info(name));
}

struct Times {
    Event event;
};

}  // namespace

NannyEvent::NannyEvent(Event copy, nb::object host)
    : Event(std::move(copy)), ward(std::move(host)) {
    if (ward.is_none() || !queue_core()) return;
    const EngineLock lock;
    user_events = cl::user_events_before(*queue_core());
}

NannyEvent::~NannyEvent() {
    if (ward.is_valid() && !ward.is_none() && get()) cl::wait_without_unlocking(*this, user_events);
}

void bind_events(nb::module_& module) {
    nb::class_<Event> type(module, "Event", "The progress of one command.");
    type.def("wait", wait_on)
        .def("get_profiling_info", &Event::time, "param"_a)
        .def_prop_ro("profile", [](const Event& self) { return Times{self}; })
        .def("set_callback", set_callback, "type"_a, "cb"_a,
             "Call `cb(status)` on another thread when the command reaches that status.");
    define_queries(type, "get_info", "event_info", event_answer);
    define_identity<Event>(type, [](void* raw, bool retain) {
        return nb::cast(Event::adopt(static_cast<cl_event>(raw), retain));
    });
    define_queries(nb::class_<Times>(module, "ProfilingInfoGetter"), nullptr, "profiling_info",
                   [](nb::handle self, const Constants&, cl_uint name) {
                       return nb::cast(nb::cast<const Times&>(self).event.time(name));
                   });

    nb::class_<NannyEvent, Event>(module, "NannyEvent", "The event of a copy with host memory.")
        .def("get_ward", [](const NannyEvent& self) { return self.ward; });
    open_class<cl::UserEvent, Event>(module, "UserEvent", "An event that the host ends.")
        .def(nb::init<const cl::Context&>(), "context"_a)
        .def("set_status", &cl::UserEvent::set_status, "status"_a);
    module.def("wait_for_events", wait_for_events, "events"_a);
}

}  // namespace frit::python
