#pragma once

#include <cstddef>

#include "frit/cl/memory.hpp"
#include "frit/cl/queue.hpp"

namespace frit::cl {

namespace detail {
struct SvmCore;
void* raw_of(const SvmCore& core);
inline constexpr Kind svm_kind{"SVM allocation", CL_INVALID_VALUE};
}  // namespace detail

/// A range of shared virtual memory. It is freed only after the commands that were given it.
class Svm : public detail::Object<void*, detail::SvmCore, detail::svm_kind> {
public:
    using Object::Object;
    Svm(const Context& context, std::size_t size, cl_bitfield flags = CL_MEM_READ_WRITE,
        cl_uint alignment = 0);
    /// Wraps memory that is shared already.
    explicit Svm(HostMemory shared);

    std::size_t size() const;

    /// Delays freeing the memory until the commands that `queue` holds at that time have ended.
    /// This is for kernels that reach it through a pointer in other memory. An empty queue undoes
    /// it.
    void free_after(const Queue& queue) const;
    /// Releases the object now. The memory is freed once the events in `after` have ended, or
    /// without any, all that `queue` holds. An empty queue means the one given to `free_after`.
    Event release_after(const Queue& queue, const WaitList& after = {}) const;
};

}  // namespace frit::cl
