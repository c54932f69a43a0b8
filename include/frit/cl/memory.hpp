#pragma once

#include <cstddef>
#include <ranges>
#include <type_traits>
#include <vector>

#include "frit/cl/context.hpp"
#include "frit/cl/sizes.hpp"

namespace frit::cl {

/// Bytes on the host. Frit holds `owner` for as long as the driver uses them; without an owner,
/// keeping them alive until then is up to the caller.
struct HostMemory {
    HostMemory() = default;
    HostMemory(void* start, std::size_t bytes, Owner lifetime = {})
        : data(start), size(bytes), owner(std::move(lifetime)) {}
    HostMemory(const void* start, std::size_t bytes, Owner lifetime = {})
        : data(const_cast<void*>(start)),
          size(bytes),
          owner(std::move(lifetime)),
          read_only(true) {}
    /// The elements of a vector, an array or a span.
    template <std::ranges::contiguous_range Range>
        requires std::ranges::borrowed_range<Range>
    HostMemory(Range&& range)  // NOLINT(*-explicit-constructor,*-forwarding-reference-overload)
        : HostMemory(std::ranges::data(range),
                     std::ranges::size(range) * sizeof(std::ranges::range_value_t<Range>)) {}

    void* data = nullptr;
    std::size_t size = 0;
    Owner owner;
    bool read_only = false;
};

namespace detail {
struct MemoryCore;
struct SamplerCore;
void* raw_of(const MemoryCore& core);
void* raw_of(const SamplerCore& core);
inline constexpr Kind memory_kind{"memory object", CL_INVALID_MEM_OBJECT};
inline constexpr Kind sampler_kind{"Sampler", CL_INVALID_SAMPLER};
}  // namespace detail

/// A buffer, an image or a pipe.
class Memory : public detail::Object<cl_mem, detail::MemoryCore, detail::memory_kind> {
public:
    using Object::Object;

    /// Wraps a handle from elsewhere. Without `retain`, this takes over the caller's reference.
    static Memory adopt(cl_mem raw, bool retain = true);

    Info info(cl_mem_info name) const;
    Context context() const;
    cl_mem_object_type type() const;
    std::size_t size() const;
};

class Buffer : public Memory {
public:
    using Memory::Memory;
    /// `host` is for `CL_MEM_COPY_HOST_PTR` and `CL_MEM_USE_HOST_PTR`. A `size` of 0 then means the
    /// size of `host`.
    Buffer(const Context& context, cl_mem_flags flags, std::size_t size,
           const HostMemory& host = {});

    Buffer sub_region(std::size_t origin, std::size_t size, cl_mem_flags flags = 0) const;
};

class Image : public Memory {
public:
    using Memory::Memory;
    /// `host` is for `CL_MEM_COPY_HOST_PTR` and `CL_MEM_USE_HOST_PTR`.
    Image(const Context& context, cl_mem_flags flags, const cl_image_format& format,
          const cl_image_desc& description, const HostMemory& host = {});

    Info image_info(cl_image_info name) const;
    /// The extents in pixels, the width first. The layers of an image array are the last axis.
    const Sizes& shape() const;
};

std::vector<cl_image_format> image_formats(const Context& context, cl_mem_flags flags,
                                           cl_mem_object_type type);

class Pipe : public Memory {
public:
    using Memory::Memory;
    Pipe(const Context& context, cl_mem_flags flags, cl_uint packet_size, cl_uint most_packets);

    Info pipe_info(cl_uint name) const;
};

class Sampler : public detail::Object<cl_sampler, detail::SamplerCore, detail::sampler_kind> {
public:
    using Object::Object;
    Sampler(const Context& context, bool normalized, cl_addressing_mode addressing,
            cl_filter_mode filter);
    /// `properties` are keys and values in turn. This constructor needs OpenCL 2.0.
    Sampler(const Context& context, std::vector<cl_ulong> properties);

    /// Wraps a handle from elsewhere. Without `retain`, this takes over the caller's reference.
    static Sampler adopt(cl_sampler raw, bool retain = true);

    Info info(cl_sampler_info name) const;
    Context context() const;
};

}  // namespace frit::cl
