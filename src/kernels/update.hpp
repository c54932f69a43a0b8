#pragma once

#include <array>
#include <functional>

#include "kernels/library.hpp"

namespace frit::kernels {

/// An optimiser's kernel, with its numbers.
struct UpdateRule {
    std::string_view name;
    std::array<double, 10> numbers;

    bool operator==(const UpdateRule&) const = default;
};

struct Updated {
    std::int64_t size = 0;
    const runtime::Block* gradient = nullptr;
    std::vector<const runtime::Block*> written;  ///< the parameter, and up to three of its state
};

/// How many parameters one launch updates: 16, if the device takes the usual 1024 bytes of
/// arguments.
int most_updated(const Library& library);

/// Builds the kernel for `rule`, unless that has been done.
const cl::GeneratedKernel& load_update(Library& library, std::string_view rule, DType dtype);

/// `dtype` is float32 or float64. This may release the lock, but only before it calls `memory`.
void update(Library& library, const UpdateRule& rule, DType dtype,
            const std::function<std::vector<Updated>()>& memory);

}  // namespace frit::kernels
