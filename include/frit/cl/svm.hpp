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
    /// Memory that is shared already.
    explicit Svm(HostMemory shared);

    std::size_t size() const;

    /// Frees it only after all that `queue` holds by then, for kernels that reach it through a
    /// pointer in other memory. An empty queue undoes that.
    void free_after(const Queue& queue) const;
    /// Releases it now, and frees it after `after` or else all that `queue` holds. An empty queue
    /// stands for that of `free_after`.
    Event release_after(const Queue& queue, const WaitList& after = {}) const;
};

}  // namespace frit::cl
