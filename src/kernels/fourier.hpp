#pragma once

#include <cstdint>
#include <functional>

#include "frit/dtype.hpp"
#include "runtime/runtime.hpp"
#include "support/lru_cache.hpp"

namespace frit::kernels {

/// Discrete Fourier transforms by VkFFT, with the most recent plans. Hold the engine lock.
class Fourier {
public:
    explicit Fourier(runtime::Runtime& runtime) : runtime_(runtime) {}

    /// False in a build without VkFFT.
    static bool available();

    /// The forward transform of `count` adjacent lines of `length` complex numbers, in place. It
    /// may release the lock, but only before it asks for the `memory`.
    void transform(DType dtype, std::int64_t length, std::int64_t count,
                   const std::function<const runtime::Block&()>& memory);

private:
    class Plan;

    static constexpr std::size_t most_plans = 32;

    runtime::Runtime& runtime_;
    LruCache<Plan> plans_{most_plans};
};

}  // namespace frit::kernels
