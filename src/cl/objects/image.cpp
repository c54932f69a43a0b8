#include "cl/driver/info.hpp"
#include "cl/driver/sizes.hpp"
#include "cl/objects/cores.hpp"
#include "cl/objects/image_format.hpp"
#include "cl/objects/new_memory.hpp"
#include "support/lock.hpp"
#include "support/text.hpp"

namespace frit::cl {
namespace {

using detail::Handle;
using detail::SamplerCore;

// The driver may read the gap after the last row and slice too.
std::size_t host_bytes(const cl_image_format& format, const cl_image_desc& image) {
    const auto shape = shape_of(image).padded(1);
    const std::size_t row =
        std::max(image.image_row_pitch, capped_product(shape[0], pixel_size(format)));
    if (image.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
        return capped_product(std::max(image.image_slice_pitch, row), shape[1]);
    }
    const std::size_t slice = std::max(image.image_slice_pitch, capped_product(row, shape[1]));
    return capped_product(slice, shape[2]);
}

std::shared_ptr<detail::MemoryCore> new_image(const Context& given, cl_mem_flags flags,
                                              const cl_image_format& format,
                                              const cl_image_desc& description,
                                              const HostMemory& host) {
    auto context = given.share_core();
    const std::size_t bytes = host.data ? host_bytes(format, description) : 0;
    detail::check_host_memory("clCreateImage", flags, host, bytes);
    const auto make = [context, flags, format, description, data = host.data](cl_int* status) {
        return FRIT_CL_SINCE(120, context->version, context->raw(), clCreateImage)(
            context->raw(), flags, &format, &description, data, status);
    };
    auto [handle, status] = detail::new_memory(context->devices[0], flags, host, bytes, make);
    if (status != CL_SUCCESS) {
        throw Error(status, "clCreateImage", text("of shape {}", to_text(shape_of(description))));
    }
    auto core = detail::memory_core(std::move(context), std::move(handle),
                                    description.buffer ? nullptr : "clCreateImage");
    keep_host_memory(*core, flags, host);
    return core;
}

std::shared_ptr<SamplerCore> sampler_core(const Context& context, cl_sampler made) {
    return std::make_shared<SamplerCore>(SamplerCore{context.share_core(), Handle(made)});
}

cl_sampler create_sampler(const Context& context, std::vector<cl_ulong> properties) {
    if (properties.size() % 2 != 0) {
        throw Error(CL_INVALID_VALUE, "clCreateSampler", "a property lacks its value");
    }
    properties.push_back(0);
    return create(
        "clCreateSamplerWithProperties",
        FRIT_CL_SINCE(200, context.core().version, context.get(), clCreateSamplerWithProperties),
        context.get(), properties.data());
}

Info sampler_info(cl_sampler sampler, cl_sampler_info name) {
    return ask("clGetSamplerInfo", api(sampler).clGetSamplerInfo, sampler, name);
}

}  // namespace

Image::Image(const Context& context, cl_mem_flags flags, const cl_image_format& format,
             const cl_image_desc& description, const HostMemory& host)
    : Memory(new_image(context, flags, format, description, host)) {}

Info Image::image_info(cl_image_info name) const {
    return ask("clGetImageInfo", api(get()).clGetImageInfo, get(), name);
}

const Sizes& Image::shape() const { return core().shape; }

std::vector<cl_image_format> image_formats(const Context& context, cl_mem_flags flags,
                                           cl_mem_object_type type) {
    const auto list = api(context.get()).clGetSupportedImageFormats;
    cl_uint count = 0;
    check(list(context.get(), flags, type, 0, nullptr, &count), "clGetSupportedImageFormats");
    std::vector<cl_image_format> formats(count);
    if (count == 0) return formats;
    check(list(context.get(), flags, type, count, formats.data(), nullptr),
          "clGetSupportedImageFormats");
    return formats;
}

void* detail::raw_of(const SamplerCore& core) { return core.handle.get(); }

Sampler::Sampler(const Context& context, bool normalized, cl_addressing_mode addressing,
                 cl_filter_mode filter)
    : Object(sampler_core(context, create("clCreateSampler", api(context.get()).clCreateSampler,
                                          context.get(), normalized, addressing, filter))) {}

Sampler::Sampler(const Context& context, std::vector<cl_ulong> properties)
    : Object(sampler_core(context, create_sampler(context, std::move(properties)))) {}

Sampler Sampler::adopt(cl_sampler raw, bool retain) {
    Handle handle(raw, retain);
    const Context context = Context::adopt(sampler_info(raw, CL_SAMPLER_CONTEXT).as<cl_context>());
    return Sampler(
        std::make_shared<SamplerCore>(SamplerCore{context.share_core(), std::move(handle)}));
}

Info Sampler::info(cl_sampler_info name) const { return sampler_info(get(), name); }

Context Sampler::context() const { return Context(core().context); }

}  // namespace frit::cl
