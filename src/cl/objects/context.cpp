#include <algorithm>
#include <map>

#include "cl/driver/info.hpp"
#include "cl/objects/cores.hpp"
#include "support/lock.hpp"
#include "support/text.hpp"

namespace frit::cl {
namespace {

using detail::ContextCore;
using Shared = std::shared_ptr<const detail::Handle<cl_context>>;
using Properties = std::vector<cl_context_properties>;

Shared create_context(const std::vector<Device>& devices, Properties properties) {
    if (properties.empty()) {
        const auto platform = reinterpret_cast<cl_context_properties>(devices[0].platform().get());
        properties = {CL_CONTEXT_PLATFORM, platform};
    }
    properties.push_back(0);
    std::vector<cl_device_id> ids;
    ids.reserve(devices.size());
    for (const Device& device : devices) ids.push_back(device.get());
    cl_int status = CL_SUCCESS;
    cl_context raw = api(ids[0]).clCreateContext(properties.data(), ids.size(), ids.data(), nullptr,
                                                 nullptr, &status);
    if (status != CL_SUCCESS) throw Error(status, "clCreateContext", devices[0].name());
    return std::make_shared<detail::Handle<cl_context>>(raw);
}

Shared shared_context(const Device& device) {
    using Known = std::map<cl_device_id, Shared::weak_type>;
    static Known& known = *new Known;  // contexts may be made while static objects are destroyed
    const EngineLock lock;
    std::erase_if(known, [](const auto& entry) { return entry.second.expired(); });
    Shared context = known[device.get()].lock();
    if (!context) known[device.get()] = context = create_context({device}, {});
    return context;
}

std::shared_ptr<ContextCore> completed(ContextCore core) {
    core.version = core.devices[0].platform().version();
    for (const Device& device : core.devices) {
        const auto largest = device.info(CL_DEVICE_MAX_MEM_ALLOC_SIZE).as<cl_ulong>();
        core.largest_buffer = std::max<std::size_t>(core.largest_buffer, largest);
    }
    return std::make_shared<ContextCore>(std::move(core));
}

std::shared_ptr<ContextCore> new_core(std::vector<Device> devices, Properties properties,
                                      std::string cache_folder) {
    if (devices.empty()) throw Error(CL_INVALID_VALUE, "clCreateContext", "no device was given");
    // One driver must not be handed the devices of another.
    const Platform platform = devices[0].platform();
    for (const Device& device : devices) {
        if (device.platform() == platform) continue;
        throw Error(CL_INVALID_DEVICE, "clCreateContext",
                    text("{} and {} are of different platforms", devices[0].name(), device.name()));
    }
    if (properties.size() % 2 != 0) {
        throw Error(CL_INVALID_PROPERTY, "clCreateContext", "a property lacks its value");
    }
    const Properties plain{CL_CONTEXT_PLATFORM,
                           reinterpret_cast<cl_context_properties>(platform.get())};
    const bool shares = devices.size() == 1 && (properties.empty() || properties == plain);
    Shared handle = shares ? shared_context(devices[0]) : create_context(devices, properties);
    return completed(
        {std::move(handle), std::move(devices), std::move(properties), std::move(cache_folder)});
}

}  // namespace

void* detail::raw_of(const ContextCore& core) { return core.raw(); }

void ContextCore::require(const ContextCore& other, const char* routine, const char* what) const {
    if (same(other)) return;
    throw Error(CL_INVALID_CONTEXT, routine, text("the {} belongs to another context", what));
}

void ContextCore::check_size(const char* routine, std::size_t size) const {
    if (size <= largest_buffer) return;
    throw Error(CL_INVALID_BUFFER_SIZE, routine,
                text("cannot allocate {} on {}: its largest buffer is {}", bytes_text(size),
                     devices[0].name(), bytes_text(largest_buffer)));
}

Context::Context(std::vector<Device> devices, Properties properties, std::string cache_folder)
    : Object(new_core(std::move(devices), std::move(properties), std::move(cache_folder))) {}

Context Context::adopt(cl_context raw, bool retain) {
    auto handle = std::make_shared<detail::Handle<cl_context>>(raw, retain);
    const auto ids = ask("clGetContextInfo", api(raw).clGetContextInfo, raw, CL_CONTEXT_DEVICES)
                         .list<cl_device_id>();
    return Context(completed({std::move(handle), {ids.begin(), ids.end()}}));
}

bool Context::operator==(const Context& other) const {
    return Object::operator==(other) && (released() || core().same(other.core()));
}

Info Context::info(cl_context_info name) const {
    const auto& given = core().properties;
    if (name == CL_CONTEXT_PROPERTIES && given && given->empty()) return Info({});
    return ask("clGetContextInfo", api(get()).clGetContextInfo, get(), name);
}

const std::vector<Device>& Context::devices() const { return core().devices; }

}  // namespace frit::cl
