#include "opencl/common.hpp"

namespace frit::python {

void bind_cl(nb::module_ module) {
    bind_constants(module);
    bind_devices(module);
    bind_queues(module);
    bind_events(module);
    bind_memory(module);
    bind_images(module);
    bind_maps(module);
    bind_svm(module);
    bind_copies(module);
    bind_programs(module);
    bind_kernels(module);
    bind_pools(module);
    bind_arrays(module);
    bind_array_calls(module);
    bind_snippets(module);
}

}  // namespace frit::python
