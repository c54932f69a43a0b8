#include "cl/queue.hpp"

namespace frit::cl {
namespace {

cl_command_queue create(cl_context context, cl_device_id device,
                        cl_command_queue_properties properties) {
    cl_int status = CL_SUCCESS;
    cl_command_queue raw = api(context).clCreateCommandQueue(context, device, properties, &status);
    check(status, "clCreateCommandQueue");
    return raw;
}

// A GPU driver's callback comes late, so short waits poll. Polling a CPU would take a core from it.
std::chrono::microseconds spin_for(const Device& device) {
    return std::chrono::milliseconds(device.is(CL_DEVICE_TYPE_CPU) ? 0 : 100);
}

}  // namespace

Queue::Queue(const Context& context, const Device& device, cl_command_queue_properties properties)
    : Handle(create(context.get(), device.get(), properties)),
      context_(context),
      device_(device),
      spin_(spin_for(device)) {}

Event Queue::launch(const Kernel& kernel, std::size_t global, std::size_t local,
                    bool with_event) const {
    cl_event done = nullptr;
    const cl_int status = api(get()).clEnqueueNDRangeKernel(
        get(), kernel.get(), 1, nullptr, &global, &local, 0, nullptr, with_event ? &done : nullptr);
    if (status == CL_SUCCESS) return Event(done);
    throw Error(status, "clEnqueueNDRangeKernel",
                text("{}() on {} work-items in groups of {}", kernel.name(), global, local));
}

Event Queue::write(const Buffer& target, std::size_t offset, const void* source,
                   std::size_t size) const {
    cl_event done = nullptr;
    check(api(get()).clEnqueueWriteBuffer(get(), target.get(), CL_FALSE, offset, size, source, 0,
                                          nullptr, &done),
          "clEnqueueWriteBuffer");
    return Event(done);
}

Event Queue::read(const Buffer& source, std::size_t offset, void* target, std::size_t size) const {
    cl_event done = nullptr;
    check(api(get()).clEnqueueReadBuffer(get(), source.get(), CL_FALSE, offset, size, target, 0,
                                         nullptr, &done),
          "clEnqueueReadBuffer");
    return Event(done);
}

Event Queue::map(const Buffer& buffer, void*& mapped) const {
    cl_event done = nullptr;
    cl_int status = CL_SUCCESS;
    mapped =
        api(get()).clEnqueueMapBuffer(get(), buffer.get(), CL_FALSE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                      buffer.size(), 0, nullptr, &done, &status);
    check(status, "clEnqueueMapBuffer");
    return Event(done);
}

void Queue::unmap(const Buffer& buffer, void* mapped) const {
    check(api(get()).clEnqueueUnmapMemObject(get(), buffer.get(), mapped, 0, nullptr, nullptr),
          "clEnqueueUnmapMemObject");
}

Event Queue::marker() const {
    cl_event done = nullptr;
    check(api(get()).clEnqueueMarkerWithWaitList(get(), 0, nullptr, &done),
          "clEnqueueMarkerWithWaitList");
    return Event(done);
}

void Queue::flush() const { check(api(get()).clFlush(get()), "clFlush"); }

void Queue::wait(const Event& event) const {
    flush();
    event.wait(spin_);
}

void Queue::finish() const { check(api(get()).clFinish(get()), "clFinish"); }

}  // namespace frit::cl
