#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cl/driver/disk_cache.hpp"
#include "runtime/generated_kernel.hpp"

namespace frit::cl {

/// The source of one kernel. Kernels that share a program share equal helpers.
struct KernelSource {
    std::string name;
    std::vector<std::string> helpers;
    std::string definition;
    bool is_frits_own = true;  ///< so `declare_builtins` knows all that it calls
    /// The kernel's names may clash with those of others, so it shares a program only with kernels
    /// that have the same helpers.
    bool needs_own_program = false;
};

/// The source of one program that holds all these kernels.
std::string program_source(const std::vector<const KernelSource*>& kernels);

/// Turns sources into kernels, from the disk cache where it can. A build has a high fixed cost, so
/// the missing kernels share programs: as a rule, one for each thread that builds. Many threads may
/// use one builder.
class KernelBuilder {
public:
    struct Result {
        std::vector<GeneratedKernel> kernels;  ///< in the order of the sources
        std::size_t compiled = 0;              ///< how many were not on disk
        std::size_t programs = 0;              ///< that those were built in
    };

    KernelBuilder(Context context, Device device, std::string options, DiskCache disk,
                  std::size_t threads = 1);

    Result build(const std::vector<KernelSource>& sources) const;

private:
    struct Missing {
        std::vector<const KernelSource*> kernels;
        std::vector<std::string> keys;
    };

    std::vector<Missing> share_out(const Missing& missing) const;
    std::vector<RawProgram> build_all(const std::vector<Missing>& programs) const;
    RawProgram built(RawProgram program, std::string_view more_options = "") const;
    RawProgram from_source(const std::string& source) const;
    RawProgram from_binary(const std::string& binary) const;
    RawProgram from_entry(const std::string& entry) const;
    RawProgram build_for_binary(const std::string& source) const;
    /// Sets `entry` to what the disk cache is to keep.
    RawProgram build_for_pocl(const Missing& missing, std::string& entry) const;
    RawProgram build_and_store(const Missing& missing) const;

    Context context_;
    Device device_;
    std::string options_;
    DiskCache disk_;
    std::size_t threads_;
    std::string identity_;  ///< all but the source that a binary depends on
};

}  // namespace frit::cl
