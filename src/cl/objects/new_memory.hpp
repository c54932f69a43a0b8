#pragma once

#include <memory>
#include <utility>

#include "cl/objects/cores.hpp"
#include "support/background.hpp"
#include "support/lock.hpp"

namespace frit::cl::detail {

/// A buffer or an image, and the driver's status. `create` takes the status's address, and owns all
/// that it uses but the `bytes` of `host`: a long copy of those goes on after an interrupt.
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
