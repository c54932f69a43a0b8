#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "graph/op.hpp"
#include "kernels/geometry.hpp"
#include "runtime/runtime.hpp"

namespace frit::kernels {

/// Builds and launches the written kernels that run outside plans: optimisers' updates, probes of
/// tensor cores, and users' snippets. Hold the engine lock.
class Library : public Geometry {
public:
    Library(runtime::Runtime& runtime, const codegen::Target& target)
        : Geometry(target), runtime_(runtime) {}

    runtime::Runtime& runtime() const { return runtime_; }

    /// The kernel `name` of `source`, after `preamble`. Its first use builds it, which releases the
    /// lock.
    const cl::GeneratedKernel& load(std::string_view source, const std::string& preamble,
                                    const char* name);

    /// Whether a kernel that was written for `group_size` can run with it, given a function that
    /// asks for the kernel's limit. If not, `group_size` becomes smaller for all later kernels.
    bool confirm_group_size(const std::function<std::size_t()>& limit_of_kernel);

    runtime::Block allocate(std::int64_t count, std::int64_t size) {
        return runtime_.pool().allocate(count * size);
    }

    /// Launches a `FOR_EACH_UNIT` kernel whose arguments after `UNITS` are already set. A unit
    /// takes about `cost` steps, and the launch moves `bytes`.
    void launch_units(const cl::GeneratedKernel& kernel, std::int64_t units, std::int64_t cost,
                      std::int64_t bytes);

private:
    runtime::Runtime& runtime_;
    std::map<std::string, cl::GeneratedKernel> loaded_;
};

}  // namespace frit::kernels
