#include "cl/objects/image_format.hpp"
#include "convert.hpp"
#include "opencl/memory.hpp"
#include "opencl/queries.hpp"

namespace frit::python {
namespace {

using cl::Image;
using cl::Sampler;
using Format = cl_image_format;

cl_image_desc describe(const cl::Sizes& shape, bool is_array, const cl::Memory* buffer) {
    cl_image_desc image{.image_width = shape[0]};
    image.buffer = buffer ? cl::detail::expose(*buffer) : nullptr;
    if (shape.empty() || (is_array && shape.size() == 1)) {
        throw cl::Error(CL_INVALID_IMAGE_DESCRIPTOR, "clCreateImage",
                        "give a shape of one to three axes, and an array its layers as the last");
    }
    const unsigned axes = shape.size() - (is_array ? 1 : 0);
    if (axes > 1) image.image_height = shape[1];
    if (is_array) {
        image.image_array_size = shape[axes];
        image.image_type = axes == 1 ? CL_MEM_OBJECT_IMAGE1D_ARRAY : CL_MEM_OBJECT_IMAGE2D_ARRAY;
    } else if (axes == 1) {
        image.image_type = buffer ? CL_MEM_OBJECT_IMAGE1D_BUFFER : CL_MEM_OBJECT_IMAGE1D;
    } else {
        if (axes > 2) image.image_depth = shape[2];
        image.image_type = axes == 2 ? CL_MEM_OBJECT_IMAGE2D : CL_MEM_OBJECT_IMAGE3D;
    }
    return image;
}

void init_image(nb::pointer_and_handle<Image> self, const cl::Context& context, cl_mem_flags flags,
                const Format& format, nb::handle shape, nb::handle pitches, nb::handle hostbuf,
                bool is_array, const cl::Memory* buffer) {
    const nb::object extents =
        shape.is_none() ? nb::getattr(hostbuf, "shape", shape) : nb::borrow(shape);
    cl_image_desc image = describe(to_sizes(extents, "shape"), is_array, buffer);
    const auto steps = to_sizes(pitches, "pitches").padded(0);
    image.image_row_pitch = steps[0];
    image.image_slice_pitch = steps[1];
    allocating(
        [&] { new (self.p) Image(context, flags, format, image, initial_memory(hostbuf, flags)); });
    release_dropped();
    remember_hostbuf(self.h, flags, hostbuf);
    if (buffer) self.h.attr("_buffer") = wrap_memory(*buffer);
}

nb::tuple fields_of(const Format& format) {
    return nb::make_tuple(format.image_channel_order, format.image_channel_data_type);
}

void bind_format(nb::module_& module) {
    nb::class_<Format>(module, "ImageFormat", "The channels of a pixel, and their type.")
        .def(nb::init<cl_channel_order, cl_channel_type>(), "channel_order"_a, "channel_type"_a)
        .def_rw("channel_order", &Format::image_channel_order)
        .def_rw("channel_data_type", &Format::image_channel_data_type)
        .def_prop_ro("channel_count", cl::channel_count)
        .def_prop_ro("dtype_size", cl::channel_size)
        .def_prop_ro("itemsize", cl::pixel_size)
        .def(
            "__eq__",
            [](const Format& a, const Format& b) { return fields_of(a).equal(fields_of(b)); },
            nb::is_operator())
        .def("__hash__", [](const Format& self) { return nb::hash(fields_of(self)); })
        .def("__repr__", [module = nb::handle(module)](const Format& self) {
            const auto name = [&](const char* constants, cl_uint value) {
                return module.attr(constants).attr("to_string")(value, "0x%x");
            };
            return nb::str("ImageFormat({}, {})")
                .format(name("channel_order", self.image_channel_order),
                        name("channel_type", self.image_channel_data_type));
        });
    module.def(
        "get_supported_image_formats",
        [](const cl::Context& context, cl_mem_flags flags, cl_mem_object_type type) {
            return to_list(cl::image_formats(context, flags, type));
        },
        "context"_a, "flags"_a, "image_type"_a);
}

void bind_sampler(nb::module_& module) {
    auto type = open_class<Sampler>(module, "Sampler", "How a kernel reads between pixels.");
    type.def(
            "__init__",
            [](Sampler* self, const cl::Context& context, nb::handle normalized,
               cl_addressing_mode addressing, cl_filter_mode filter) {
                new (self) Sampler(context, is_true(normalized), addressing, filter);
            },
            "context"_a, "normalized_coords"_a, "addressing_mode"_a, "filter_mode"_a)
        .def(
            "__init__",
            [](Sampler* self, const cl::Context& context, nb::handle properties) {
                new (self) Sampler(context, to_properties(properties));
            },
            "context"_a, "properties"_a);
    define_queries(type, "get_info", "sampler_info", answer_of<Sampler, CL_SAMPLER_CONTEXT>);
    define_identity<Sampler>(type, [](void* raw, bool retain) {
        return nb::cast(Sampler::adopt(static_cast<cl_sampler>(raw), retain));
    });
    define_release<Sampler>(type);
}

}  // namespace

void bind_images(nb::module_& module) {
    bind_format(module);
    bind_sampler(module);
    auto type = open_class<Image, cl::Memory>(module, "Image", "Pixels on the device.");
    type.def("__init__", init_image, "context"_a, "flags"_a, "format"_a, "shape"_a = nb::none(),
             "pitches"_a = nb::none(), "hostbuf"_a = nb::none(), "is_array"_a = false,
             "buffer"_a = nb::none())
        .def_prop_ro("shape", [](const Image& self) { return to_tuple(self.shape()); })
        .def_prop_ro("image", [](nb::object self) { return self; });
    define_queries(type, "get_image_info", "image_info",
                   [](nb::handle self, const Constants& queries, cl_uint name) {
                       return to_python(queries, name,
                                        nb::cast<const Image&>(self).image_info(name));
                   });
    module.def(
        "enqueue_fill_image",
        [](const CommandQueue& queue, const Image& image, nb::handle color, nb::handle origin,
           nb::handle region, nb::handle wait_for) {
            return cl::fill_image(queue.use(), image, host_memory(color, "color"),
                                  to_sizes(origin, "origin"), to_sizes(region, "region"),
                                  to_wait_list(wait_for));
        },
        "queue"_a, "mem"_a, "color"_a, "origin"_a, "region"_a, "wait_for"_a = nb::none());
}

}  // namespace frit::python
