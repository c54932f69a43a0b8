#pragma once

#include <string>
#include <variant>

#include "codegen/kernel.hpp"
#include "codegen/stencil/stencil.hpp"
#include "kernels/launches.hpp"

namespace frit::plan {

/// A kernel that every plan which needs it shares.
struct SharedKernel {
    using Description =
        std::variant<codegen::Kernel, codegen::StencilKernel, kernels::WrittenKernel>;

    explicit SharedKernel(Description described) : description(std::move(described)) {}

    /// Null unless it fuses time steps.
    const codegen::StencilKernel* stencil() const {
        return std::get_if<codegen::StencilKernel>(&description);
    }
    /// Call this only for a generated kernel that is no stencil.
    const codegen::Kernel& form() const { return std::get<codegen::Kernel>(description); }
    /// Equal keys mean equal source.
    std::string key(const codegen::Target& target) const;
    cl::KernelSource source(const codegen::Target& target) const;

    Description description;
    cl::GeneratedKernel built;  ///< empty until a plan that has it is run
    int times_wanted = 0;       ///< before it was built
    bool is_on_credit = false;  ///< it was built at first sight, and has not been wanted again
    double forgone = 0;  ///< the time that it would have saved so far, in builds of a short kernel
};

}  // namespace frit::plan
