#pragma once

#include <memory>

#include "cl/building/program_core.hpp"
#include "cl/building/source_text.hpp"
#include "cl/driver/disk_cache.hpp"

namespace frit::cl {

/// The contents of a cache entry.
struct CachedProgram {
    /// Throws unless `entry` is that of a program for that many devices.
    CachedProgram(std::string_view entry, std::size_t devices);

    std::vector<std::string> binaries;
    std::vector<std::string> logs;
    std::vector<Signature> signatures;
};

/// The place of one user's program in the disk cache. Beside the binaries it keeps what drivers
/// only tell of a build from source: the logs, and the kernels' signatures.
class ProgramCache {
public:
    /// `program` must have source, and be built for all devices of its context.
    ProgramCache(const detail::ProgramCore& program, std::string_view options,
                 const Headers& headers, std::string_view folder);

    /// Returns the cached program, built; null if there is none, or if the driver rejects it.
    std::shared_ptr<detail::ProgramCore> load(const std::string& driver_options) const;
    /// Call this after a build from source. Returns false if that build came from the driver's own
    /// cache.
    bool store(const detail::ProgramCore& built) const;

private:
    /// Where `caches_builds` holds, counts this build and returns the number of earlier ones.
    std::optional<std::size_t> count_build() const;
    void store_binaries(const detail::ProgramCore& built) const;

    const detail::ProgramCore& program_;
    DiskCache disk_;
    std::string key_;
};

/// A digest of the paths and contents.
std::string digest_of(const Headers& headers);

}  // namespace frit::cl
