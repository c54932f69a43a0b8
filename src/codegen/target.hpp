#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "frit/cl/device.hpp"
#include "frit/dtype.hpp"

namespace frit::codegen {

enum class Shape : std::uint8_t {
    gpu,  ///< neighbouring work-items on neighbouring elements; work-group reductions
    cpu,  ///< one work-item per chunk; explicit vectors; no barriers
};

/// When products use tensor cores. `always` is for tests, and emulates them where there are none.
enum class TensorUse : std::uint8_t { if_faster, never, always };

/// All that generated kernels and their launches depend on in a device.
struct Target {
    Shape shape = Shape::gpu;
    int compute_units = 1;
    int vector_width = 8;      ///< of every value in the CPU shape
    int largest_group = 256;   ///< a power of two
    int argument_words = 128;  ///< how many 8-byte arguments a kernel may have
    /// A GPU keeps arrays in registers only in unrolled loops. PoCL's compiler, which runs the GPU
    /// shape in tests, takes time exponential in the guards that unrolling lines up.
    bool unrolls = true;
    bool has_float64 = true;
    bool has_shuffles = false;  ///< NVIDIA's `shfl.sync`
    int local_memory = 16384;
    std::string device;  ///< its name
    std::string vendor;  ///< its platform's name
    TensorUse tensor_use = TensorUse::if_faster;
    /// The answers of the probes so far, by the factors' dtype.
    std::map<DType, bool> tensor_cores_work;

    /// In the shape that suits the device.
    static Target of(const cl::Device& device);
};

}  // namespace frit::codegen
