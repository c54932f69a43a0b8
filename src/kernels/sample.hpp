#pragma once

#include "kernels/library.hpp"

namespace frit::kernels {

enum class Distribution : std::uint8_t {
    log_gamma,  ///< of a shape: the logarithm of a gamma variate
    binomial,   ///< of a count and a probability
    poisson,    ///< of a mean
};

/// One variate for each of `count` parameters, all as float64. The parameters must be valid.
runtime::Block sample(Library& library, Distribution distribution, std::uint64_t key,
                      const runtime::Block& first, const runtime::Block& second,
                      std::int64_t count);

}  // namespace frit::kernels
