#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "cupy/access.hpp"
#include "frit/cl/kernel.hpp"

namespace frit::cupy {

/// Kernels in CUDA C or OpenCL C, built when a device first needs them.
class RawModule {
public:
    using Argument = std::variant<const NDArray*, cl::Argument>;

    struct Launch {
        std::array<std::size_t, 3> grid;
        std::array<std::size_t, 3> block;
        std::size_t shared_bytes = 0;  ///< for each local pointer among the parameters
    };

    RawModule(std::string code, std::vector<std::string> options);

    /// Builds the module for the device that new arrays go to.
    void compile();
    /// The most work-items that a group of that kernel can have on that device. Throws if there is
    /// no such kernel.
    std::size_t largest_block(const std::string& name);

    /// Launches a kernel. An array is passed as a pointer to its first element, and counts as
    /// written unless that pointer is `const`.
    void launch(const std::string& name, const Launch& how, std::span<const Argument> arguments);

private:
    struct Built {
        cl::Program program;
        std::map<std::string, cl::Kernel> kernels;
    };

    /// Each instance of a template, such as "scale<float>", is a program of its own.
    Built& built_for(array::Engine& engine, const std::string& instance);
    const cl::Kernel& kernel_for(array::Engine& engine, const std::string& name);

    std::string code_;
    bool is_cuda_;
    std::size_t block_limit_;
    std::vector<std::string> options_;
    std::map<std::pair<const array::Engine*, std::string>, Built> built_;
};

}  // namespace frit::cupy
