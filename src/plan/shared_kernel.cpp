#include "plan/shared_kernel.hpp"

#include "codegen/generate.hpp"
#include "codegen/product/product.hpp"

namespace frit::plan {

std::string SharedKernel::key(const codegen::Target& target) const {
    if (stencil()) return stencil()->key();
    const auto* written = std::get_if<kernels::WrittenKernel>(&description);
    return written ? written->key(kernels::Geometry(target)) : form().key();
}

cl::KernelSource SharedKernel::source(const codegen::Target& target) const {
    if (const auto* written = std::get_if<kernels::WrittenKernel>(&description))
        return written->source_for(kernels::Geometry(target));
    if (const codegen::StencilKernel* steps = stencil()) {
        return steps->style == codegen::Style::cpu ? generate_stencil_for_cpu(*steps)
                                                   : generate_stencil_for_gpu(*steps);
    }
    return form().schedule == codegen::Schedule::product ? codegen::generate_product(form())
                                                         : codegen::generate(form());
}

}  // namespace frit::plan
