#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "cl/driver/quirks.hpp"
#include "codegen/settings.hpp"
#include "frit/cl/device.hpp"
#include "frit/dtype.hpp"

namespace frit::codegen {

enum class Style : std::uint8_t {
    gpu,  ///< neighbouring work-items on neighbouring elements; work-group reductions
    cpu,  ///< one work-item per chunk; explicit vectors; no barriers
};

/// What multiplies matrices: each work-item alone, or NVIDIA's tensor cores. Warps drive those with
/// `mma.sync`, and warpgroups of four warps with `wgmma`. Before Hopper, doubles have only a
/// smaller `mma.sync`, and a work-group has no more than 48 KB of local memory.
enum class Cores : std::uint8_t { plain, warps, warpgroups, earlier_warps };

constexpr int items_together(Cores cores) {
    return cores == Cores::plain ? 1 : cores == Cores::warpgroups ? 128 : 32;
}

/// What `UNROLLED` stands for in written kernels.
constexpr const char* unrolling(bool unrolls) { return unrolls ? "_Pragma(\"unroll\")" : ""; }

/// The preprocessor's condition for shuffles within sub-groups. See `Quirk::hides_sub_groups`.
constexpr const char* has_sub_groups =
    "defined(__opencl_c_subgroups) && defined(cl_khr_subgroup_shuffle)";

/// Tensor cores, and the dtype of their factors.
using Probe = std::pair<Cores, DType>;

/// All that generated kernels and their launches depend on in a device.
struct Target {
    Style style = Style::gpu;
    int compute_units = 1;
    int vector_width = 8;      ///< of every value in the CPU style
    int largest_group = 256;   ///< a power of two
    int argument_words = 128;  ///< how many 8-byte arguments a kernel may have
    /// Whether loops are unrolled, which a GPU needs to keep arrays in registers.
    bool unrolls = true;
    bool has_float64 = true;
    bool has_ptx = false;  ///< NVIDIA's inline assembly, with the instructions of sm_70
    /// Whether three products of TF32 by `mma.sync` are quicker than one of float32.
    bool has_fast_tf32 = false;
    int local_memory = 16384;
    /// About how many operations one launch may have before a watchdog could end it; 0 for any.
    std::int64_t longest_launch = 0;
    std::string device;  ///< its name
    std::string vendor;  ///< its platform's name
    cl::Quirks quirks;
    Tuning tuning;
    /// Tests and `frit tune` set this to make products use these cores where possible. Other
    /// vendors' devices emulate them.
    std::optional<Cores> forced_cores;
    std::map<Probe, bool> tensor_cores_work;  ///< the results of the probes so far

    /// Whether a kernel may be limited to smaller work-groups than `size`, so that it must be
    /// asked.
    bool must_ask_kernels(std::size_t size) const {
        return size > 1 && !quirks.has(cl::Quirk::underreports_kernel_groups);
    }

    /// Describes the device, with the style that suits it, and with no tuning.
    static Target of(const cl::Device& device);
};

}  // namespace frit::codegen
