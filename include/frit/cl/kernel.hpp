#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "frit/cl/argument.hpp"
#include "frit/cl/program.hpp"

namespace frit::cl {

/// The work-items of a launch. Without `local` the driver chooses the groups.
struct Range {
    Sizes global;
    Sizes local;
    Sizes offset;
};

namespace detail {
struct KernelCore;
void* raw_of(const KernelCore& core);
std::size_t hash_of(const KernelCore& core);
inline constexpr Kind kernel_kind{"Kernel", CL_INVALID_KERNEL};
}  // namespace detail

/// Arguments are checked against the kernel's signature, and live while they are bound. Copies
/// share their arguments; making another kernel of the same name is cheap.
class Kernel : public detail::Object<cl_kernel, detail::KernelCore, detail::kernel_kind> {
public:
    using Object::Object;
    Kernel(const Program& program, std::string_view name);

    /// Wraps a handle from elsewhere. Without `retain`, this takes over the caller's reference.
    static Kernel adopt(cl_kernel raw, bool retain = true);
    /// Returns a new kernel that starts with the same arguments, and does not share them.
    Kernel clone() const;

    /// The driver's handle, through which others may set arguments too.
    cl_kernel get() const;

    const std::string& name() const;
    Program program() const;
    Context context() const;
    Info info(cl_kernel_info name) const;
    Info argument_info(cl_uint index, cl_kernel_arg_info name) const;
    Info work_group_info(const Device& device, cl_kernel_work_group_info name) const;
    Info sub_group_info(const Device& device, cl_uint name, const Sizes& input = {}) const;

    void set_argument(cl_uint index, const Argument& argument) const;
    void set_arguments(std::span<const Argument> arguments) const;

    /// Launches with the arguments that are bound. A range without work-items enqueues a marker.
    Event launch(const Queue& queue, const Range& range, const WaitList& after = {}) const;
    /// Binds and launches in one step, so threads can share a kernel.
    Event launch(const Queue& queue, const Range& range, std::span<const Argument> arguments,
                 const WaitList& after) const;

    template <class... Given>
    Event operator()(const Queue& queue, const Range& range, const Given&... given) const {
        const std::array<Argument, sizeof...(Given)> arguments{Argument(given)...};
        return launch(queue, range, arguments, {});
    }

private:
    void forget_earlier_holder() const;
    void forget_svm(cl_uint first, std::span<const Argument> next) const;
};

}  // namespace frit::cl
