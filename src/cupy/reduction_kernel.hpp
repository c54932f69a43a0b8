#pragma once

#include <span>
#include <string>
#include <vector>

#include "cupy/frame.hpp"
#include "numpy/reductions.hpp"
#include "support/lru_cache.hpp"

namespace frit::cupy {

/// CuPy's `ReductionKernel`. A variant is built for each new combination of dtypes and layouts.
class ReductionKernel {
public:
    struct Texts {
        std::string map;
        std::string reduce;
        std::string post_map;
        std::string identity;  ///< if it is empty, a fold starts with an element
        std::string type;      ///< if it is empty, that of the first output
    };

    ReductionKernel(Common common, Texts texts);

    const Parameters& parameters() const { return parameters_; }

    /// Launches the kernel. If the arguments are only the inputs, it returns new outputs.
    std::vector<NDArray> operator()(std::span<const array::Input> arguments,
                                    const array::Over& over);

private:
    struct Variant {
        kernels::SnippetReduction kernel;
        bool needs_shapes;
        bool has_assertions;
    };

    bool has_identity() const;
    std::shared_ptr<Variant> write(const Call& call) const;

    Common common_;
    Parameters parameters_;
    Texts texts_;
    LruCache<Variant> variants_{most_variants};
};

}  // namespace frit::cupy
