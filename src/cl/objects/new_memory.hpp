#pragma once

#include <memory>
#include <utility>

#include "cl/objects/cores.hpp"
#include "support/background.hpp"
#include "support/lock.hpp"

namespace frit::cl::detail {

/// Creates a buffer or an image, and returns it with the driver's status. `create` takes the
/// address of the status. A long copy of the `bytes` of `host` continues after an interrupt, so
/// `create` must own everything else that it uses.
template <class Create>
std::pair<Handle<cl_mem>, cl_int> new_memory(const Device& device, cl_mem_flags flags,
                                             const HostMemory& host, std::size_t bytes,
                                             const Create& create) {
    using Made = std::pair<Handle<cl_mem>, cl_int>;
    constexpr std::size_t long_copy = std::size_t{16} << 20;
    Made made;
    const auto make = [&] { made.first = Handle(create(&made.second)); };
    with_relief(device, [&] {
        if (!(flags & CL_MEM_COPY_HOST_PTR)) {
            make();
        } else if (!host.owner || bytes <= long_copy) {
            blocking(make);
        } else {
            const auto shared = std::make_shared<Made>();
            interruptibly([shared, create, owner = host.owner] {
                shared->first = Handle(create(&shared->second));
            });
            made = std::move(*shared);
        }
        return made.second;
    });
    return made;
}

}  // namespace frit::cl::detail
