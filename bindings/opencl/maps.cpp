#include "cl/driver/sizes.hpp"
#include "convert.hpp"
#include "opencl/host.hpp"

namespace frit::python {
namespace {

using cl::Mapping;

cl::HostMemory mapped_memory(nb::handle self) {
    const auto& mapping = nb::cast<const Mapping&>(self);
    return {mapping.get(), mapping.size()};
}

// From the first element to the end of the last.
std::size_t bytes_spanned(nb::handle shape, nb::handle dtype, nb::handle strides) {
    const auto item = nb::cast<std::size_t>(numpy().attr("dtype")(dtype).attr("itemsize"));
    std::size_t bytes = item;
    std::size_t axis = 0;
    for (const nb::handle each :
         PySequence_Check(shape.ptr()) ? nb::tuple(shape) : nb::make_tuple(shape)) {
        const std::size_t extent = to_size(each, "shape");
        if (extent == 0) return 0;
        bytes = strides.is_none()
                    ? cl::capped_product(bytes, extent)
                    : cl::capped_sum(bytes, cl::capped_product(
                                                extent - 1, to_size(strides[axis++], "strides")));
    }
    return bytes;
}

// With `Quirk::maps_own_storage`, the object's storage must outlive an array that is used too late.
nb::object exporter_of(const Mapping& mapping, const cl::Memory& memory, nb::handle is_blocking) {
    nb::object exporter = nb::cast(mapping, nb::rv_policy::copy);
    pin(exporter, memory.share_core());
    if (is_true(is_blocking)) wait(mapping.ready());
    return exporter;
}

nb::tuple map_buffer(const CommandQueue& queue, const cl::Memory& buffer, cl_map_flags flags,
                     nb::handle offset, nb::handle shape, nb::handle dtype, nb::handle order,
                     nb::handle strides, nb::handle wait_for, nb::handle is_blocking) {
    const Mapping mapping(queue.use(), buffer, flags, to_size(offset, "offset"),
                          bytes_spanned(shape, dtype, strides), to_wait_list(wait_for));
    const nb::object exporter = exporter_of(mapping, buffer, is_blocking);
    return nb::make_tuple(array_over(exporter, shape, dtype, order, strides), mapping.ready());
}

nb::tuple map_image(const CommandQueue& queue, const cl::Image& image, cl_map_flags flags,
                    nb::handle origin, nb::handle region, nb::handle shape, nb::handle dtype,
                    nb::handle order, nb::handle strides, nb::handle wait_for,
                    nb::handle is_blocking) {
    const Mapping mapping(queue.use(), image, flags, to_sizes(origin, "origin"),
                          to_sizes(region, "region"), to_wait_list(wait_for));
    cl::check_span("clEnqueueMapImage", "mapped region", 0, bytes_spanned(shape, dtype, strides),
                   mapping.size());
    const nb::object exporter = exporter_of(mapping, image, is_blocking);
    return nb::make_tuple(array_over(exporter, shape, dtype, order, strides), mapping.ready(),
                          mapping.pitches()[0], mapping.pitches()[1]);
}

nb::object unmap(const Mapping& self, nb::handle queue, nb::handle wait_for) {
    if (self.released()) return nb::none();
    return nb::cast(self.unmap(queue_or_none(queue), to_wait_list(wait_for)));
}

}  // namespace

void bind_maps(nb::module_& module) {
    open_class<Mapping>(module, "MemoryMap", "The `base` of a mapped array.",
                        exporting<mapped_memory>())
        .def("release", unmap, "queue"_a = nb::none(), "wait_for"_a = nb::none(),
             "Unmap, and return the event. The array must not be used after that.")
        .def("__enter__", [](nb::object self) { return self; })
        .def("__exit__", [](nb::handle self, const nb::args&) { self.attr("release")(); });
    module.def("enqueue_map_buffer", map_buffer, "queue"_a, "buf"_a, "flags"_a, "offset"_a,
               "shape"_a, "dtype"_a, "order"_a = "C", "strides"_a = nb::none(),
               "wait_for"_a = nb::none(), "is_blocking"_a = true);
    module.def("enqueue_map_image", map_image, "queue"_a, "img"_a, "flags"_a, "origin"_a,
               "region"_a, "shape"_a, "dtype"_a, "order"_a = "C", "strides"_a = nb::none(),
               "wait_for"_a = nb::none(), "is_blocking"_a = true);
}

}  // namespace frit::python
