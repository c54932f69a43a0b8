#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cupy/frame.hpp"
#include "support/lru_cache.hpp"

namespace frit::cupy {

/// CuPy's `ElementwiseKernel`. A variant is built for each new combination of dtypes and layouts.
class ElementwiseKernel {
public:
    ElementwiseKernel(Common common, std::string operation, std::string loop_prep,
                      std::string after_loop);

    const Parameters& parameters() const { return parameters_; }

    /// Launches the kernel. If the arguments are only the inputs, it returns new outputs.
    std::vector<NDArray> operator()(std::span<const array::Input> arguments,
                                    std::optional<std::int64_t> size);

private:
    struct Variant {
        kernels::SnippetMap kernel;
        bool needs_shapes;
        bool has_assertions;
    };

    Dims shape_of(const Call& call, std::optional<std::int64_t> size) const;
    std::shared_ptr<Variant> write(const Call& call) const;

    Common common_;
    Parameters parameters_;
    std::string operation_;
    std::string loop_prep_;
    std::string after_loop_;
    LruCache<Variant> variants_{most_variants};
};

}  // namespace frit::cupy
