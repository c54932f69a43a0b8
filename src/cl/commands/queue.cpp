#include <algorithm>
#include <map>

#include "cl/commands/command.hpp"
#include "cl/driver/info.hpp"
#include "cl/objects/deferred_release.hpp"
#include "support/text.hpp"

namespace frit::cl {
namespace {

using detail::ContextCore;
using detail::Handle;
using detail::QueueCore;

std::map<cl_command_queue, QueueCore*>& known_queues() {
    static auto& all = *new std::map<cl_command_queue, QueueCore*>;
    return all;
}

Info queue_info(cl_command_queue queue, cl_command_queue_info name) {
    return ask("clGetCommandQueueInfo", api(queue).clGetCommandQueueInfo, queue, name);
}

Handle<cl_command_queue> create_queue(const ContextCore& context, const Device& device,
                                      cl_command_queue_properties properties,
                                      std::vector<cl_ulong> more = {}) {
    if (device.platform() != context.devices[0].platform()) {
        throw Error(CL_INVALID_DEVICE, "clCreateCommandQueue",
                    text("{} is not a device of the context", device.name()));
    }
    if (more.empty() && !(properties & CL_QUEUE_ON_DEVICE)) {
        return Handle(create("clCreateCommandQueue", api(context.raw()).clCreateCommandQueue,
                             context.raw(), device.get(), properties));
    }
    if (more.size() % 2 != 0) {
        throw Error(CL_INVALID_VALUE, "clCreateCommandQueue", "a property lacks its value");
    }
    if (properties != 0) more.insert(more.end(), {CL_QUEUE_PROPERTIES, properties});
    more.push_back(0);
    return Handle(create(
        "clCreateCommandQueueWithProperties",
        FRIT_CL_SINCE(200, context.version, context.raw(), clCreateCommandQueueWithProperties),
        context.raw(), device.get(), more.data()));
}

// The core is made and registered under one lock, so that a registered queue can always be shared.
std::shared_ptr<QueueCore> new_core(Handle<cl_command_queue> handle, const Context& context) {
    const EngineLock lock;
    auto core = std::make_shared<QueueCore>(std::move(handle), context.share_core());
    known_queues()[core->handle.get()] = core.get();
    return core;
}

}  // namespace

void* detail::raw_of(const QueueCore& core) { return core.handle.get(); }

std::vector<std::shared_ptr<QueueCore>> detail::live_queues() {
    std::vector<std::shared_ptr<QueueCore>> live;
    for (const auto& [raw, core] : known_queues()) {
        if (auto shared = core->weak_from_this().lock()) live.push_back(std::move(shared));
    }
    return live;
}

QueueCore::QueueCore(Handle<cl_command_queue> made, std::shared_ptr<ContextCore> owner)
    : context(std::move(owner)),
      device(queue_info(made.get(), CL_QUEUE_DEVICE).as<cl_device_id>()),
      handle(std::move(made)),
      properties(queue_info(handle.get(), CL_QUEUE_PROPERTIES).as<cl_command_queue_properties>()),
      device_name(device.name()),
      local_memory(device.info(CL_DEVICE_LOCAL_MEM_SIZE).as<cl_ulong>()),
      is_cpu(device.is(CL_DEVICE_TYPE_CPU)),
      quirks(Quirks::of(device)) {}

// See `Quirk::blocks_in_queue_release`.
QueueCore::~QueueCore() {
    const EngineLock lock;
    std::erase_if(known_queues(), [&](const auto& entry) { return entry.second == this; });
    if (properties & CL_QUEUE_ON_DEVICE) return;
    try {
        const Event end = mark_end();
        Owner handles = std::make_shared<std::tuple<Device, decltype(handle), decltype(twin)>>(
            device, handle, twin);
        if (quirks.has(Quirk::deadlocks_on_queue_release) &&
            (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)) {
            handles = with_grace(std::move(handles));
        }
        if (has_ended(end.get())) return;
        keep_until(end, std::make_shared<std::pair<Owner, Owner>>(context, std::move(handles)));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a lost device, or a forked child
    }
}

cl_command_queue QueueCore::timed_twin() {
    if (!twin) twin = create_queue(*context, device, properties | CL_QUEUE_PROFILING_ENABLE);
    return twin.get();
}

void QueueCore::use_twin(bool to_twin) {
    if (to_twin == on_twin) return;
    cl_command_queue next = to_twin ? timed_twin() : handle.get();
    const Event end = mark_end();
    cl_event raw = end.get();
    check(api(next).clEnqueueBarrierWithWaitList(next, 1, &raw, nullptr),
          "clEnqueueBarrierWithWaitList");
    on_twin = to_twin;
}

void QueueCore::flush() const {
    const EngineLock lock;
    check(api(active()).clFlush(active()), "clFlush");
}

Event QueueCore::mark_end() const {
    cl_event raw = nullptr;
    check(api(active()).clEnqueueMarkerWithWaitList(active(), 0, nullptr, &raw),
          "clEnqueueMarkerWithWaitList");
    Event end{Handle(raw), {}};
    flush();
    return end;
}

Queue::Queue(const Context& context, const Device& device, cl_command_queue_properties properties,
             std::vector<cl_ulong> more)
    : Object(new_core(create_queue(context.core(), device, properties, std::move(more)), context)) {
}

Queue Queue::adopt(cl_command_queue raw, bool retain) {
    Handle handle(raw, retain);
    const EngineLock lock;
    const auto known = known_queues().find(raw);
    auto core = known == known_queues().end() ? nullptr : known->second->weak_from_this().lock();
    if (!core) {
        const auto context = Context::adopt(queue_info(raw, CL_QUEUE_CONTEXT).as<cl_context>());
        core = new_core(std::move(handle), context);
        core->exposed = true;
    }
    return Queue(std::move(core));
}

cl_command_queue Queue::get() const {
    const EngineLock lock;
    core().use_twin(false);
    core().exposed = true;
    return Object::get();
}

Info Queue::info(cl_command_queue_info name) const { return queue_info(Object::get(), name); }

Context Queue::context() const { return Context(core().context); }

const Device& Queue::device() const { return core().device; }

Event Queue::marker(const WaitList& after) const {
    Command command(core(), "clEnqueueMarkerWithWaitList", after);
    return command.enqueue(command.driver().clEnqueueMarkerWithWaitList);
}

Event Queue::barrier(const WaitList& after) const {
    Command command(core(), "clEnqueueBarrierWithWaitList", after);
    return command.enqueue(command.driver().clEnqueueBarrierWithWaitList);
}

void Queue::flush() const { core().flush(); }

void Queue::finish() const {
    marker().wait();
    sweep(true);
}

void Queue::make_device_default() const {
    const ContextCore& context = *core().context;
    const auto set =
        FRIT_CL_SINCE(210, context.version, context.raw(), clSetDefaultDeviceCommandQueue);
    check(set(context.raw(), device().get(), Object::get()), "clSetDefaultDeviceCommandQueue");
}

}  // namespace frit::cl
