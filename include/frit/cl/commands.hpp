#pragma once

#include <cstddef>
#include <span>
#include <variant>

#include "frit/cl/argument.hpp"
#include "frit/cl/svm.hpp"

namespace frit::cl {

/// One end of a copy.
struct Place {
    using Storage = std::variant<HostMemory, Memory, Svm, detail::Loanable>;

    /// `start` counts pixels in an image, and otherwise bytes, rows and slices. `steps` are the
    /// pitches of a row and of a slice in bytes, for memory that has gaps between them.
    template <std::convertible_to<Storage> T>
    Place(T&& where, Sizes start = {}, Sizes steps = {})  // NOLINT(google-explicit-constructor)
        : storage(std::forward<T>(where)), origin(start), pitches(steps) {}

    Storage storage;
    Sizes origin;
    Sizes pitches;
};

/// Copies `region`, which is in the units of `Place::origin`. Without a region it copies the rest
/// of the image if there is one, else all of the host memory, else as much as both sides have. Both
/// ends are checked.
Event copy(const Queue& queue, const Place& target, const Place& source, const Sizes& region = {},
           const WaitList& after = {});

/// Repeats `pattern`, whose size is a power of two up to 128, over `size` bytes.
Event fill(const Queue& queue, const Memory& buffer, const HostMemory& pattern, std::size_t offset,
           std::size_t size, const WaitList& after = {});
Event fill(const Queue& queue, const Svm& target, const HostMemory& pattern, std::size_t offset,
           std::size_t size, const WaitList& after = {});
/// `color` is four floats or four integers, as the image's format has them.
Event fill_image(const Queue& queue, const Image& image, const HostMemory& color,
                 const Sizes& origin, const Sizes& region, const WaitList& after = {});

Event migrate(const Queue& queue, std::span<const Memory> objects, cl_mem_migration_flags flags,
              const WaitList& after = {});
Event migrate(const Queue& queue, std::span<const Svm> ranges, cl_mem_migration_flags flags,
              const WaitList& after = {});

namespace detail {
struct MappingCore;
void* raw_of(const MappingCore& core);
inline constexpr Kind mapping_kind{"memory map", CL_INVALID_VALUE};
}  // namespace detail

/// Device memory that the host may use at `get()`, once `ready()` is complete. Dropping or
/// releasing the mapping unmaps the memory, on the queue that mapped it.
class Mapping : public detail::Object<void*, detail::MappingCore, detail::mapping_kind> {
public:
    using Object::Object;
    Mapping(const Queue& queue, const Memory& buffer, cl_map_flags flags, std::size_t offset,
            std::size_t size, const WaitList& after = {});
    Mapping(const Queue& queue, const Image& image, cl_map_flags flags, const Sizes& origin,
            const Sizes& region, const WaitList& after = {});
    Mapping(const Queue& queue, const Svm& memory, cl_map_flags flags, const WaitList& after = {});

    const Event& ready() const;
    std::size_t size() const;
    /// The bytes of a row and of a slice, if an image is mapped.
    const Sizes& pitches() const;

    /// Unmaps the memory and releases the mapping. An empty queue means the one that mapped it.
    Event unmap(const Queue& queue = {}, const WaitList& after = {}) const;
};

}  // namespace frit::cl
