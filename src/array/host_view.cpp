#include "array/host_view.hpp"

#include "array/engine.hpp"
#include "array/sharing.hpp"
#include "array/storage.hpp"
#include "support/lock.hpp"
#include "support/text.hpp"

namespace frit::array {

std::string HostView::obstacle(const NDArray& array) {
    const EngineLock lock;
    const auto& device = array.engine().runtime().device();
    if (!(device.info(CL_DEVICE_TYPE).as<cl_device_type>() & CL_DEVICE_TYPE_CPU)) {
        return text("it is in the memory of {}", device.name());
    }
    return is_shared(array) ? "it shares its memory with a frit.cl buffer" : "";
}

HostView::HostView(const NDArray& array) : array_(array) {
    const EngineLock lock;
    // Another cell of the same value may be a user's buffer, which kernels write to.
    if (!array.is_frozen()) exclusive_memory(array);
    runtime::Runtime& runtime = array.engine().runtime();
    mapping_ = cl::Mapping(runtime.queue(), array.value()->block().buffer(), CL_MAP_READ, 0,
                           array.storage_bytes(), runtime.outstanding());
    runtime.follow(mapping_.ready());
    value_ = array.value();
    array.freeze();
}

std::span<std::uint8_t> HostView::bytes() const {
    const EngineLock lock;
    array_.engine().synchronize();
    return {static_cast<std::uint8_t*>(mapping_.get()), mapping_.size()};
}

HostView::~HostView() {
    const EngineLock lock;
    array_.thaw();
    mapping_ = {};
    value_ = {};
}

}  // namespace frit::array
