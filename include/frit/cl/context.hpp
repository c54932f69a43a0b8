#pragma once

#include <string>
#include <vector>

#include "frit/cl/device.hpp"

namespace frit::cl {

namespace detail {
struct ContextCore;
void* raw_of(const ContextCore& core);
inline constexpr Kind context_kind{"Context", CL_INVALID_CONTEXT};
}  // namespace detail

/// Contexts of the same single device share one context of the driver. Frit's arrays on that device
/// share it too, so they reach a kernel without a copy. The contexts still compare as different.
class Context : public detail::Object<cl_context, detail::ContextCore, detail::context_kind> {
public:
    using Object::Object;
    explicit Context(const Device& device) : Context(std::vector{device}) {}
    /// `properties` are keys and values in turn. Programs are cached in `cache_folder`, if given.
    explicit Context(std::vector<Device> devices,
                     std::vector<cl_context_properties> properties = {},
                     std::string cache_folder = {});

    /// Wraps a handle from elsewhere. Without `retain`, this takes over the caller's reference.
    static Context adopt(cl_context raw, bool retain = true);

    bool operator==(const Context& other) const;

    Info info(cl_context_info name) const;
    const std::vector<Device>& devices() const;
};

}  // namespace frit::cl
