#pragma once

#include <memory>

#include "cl/building/program_core.hpp"
#include "cl/building/source_text.hpp"
#include "cl/driver/disk_cache.hpp"

namespace frit::cl {

/// What an entry holds.
struct CachedProgram {
    /// Throws if it is not that of a program for so many devices.
    CachedProgram(std::string_view entry, std::size_t devices);

    std::vector<std::string> binaries;
    std::vector<std::string> logs;
    std::vector<Signature> signatures;
};

/// The place of one user's program in the disk cache. Beside the binaries it keeps what drivers
/// only tell of a build from source: the logs, and the kernels' signatures.
class ProgramCache {
public:
    /// For a program with source, built for all devices of its context.
    ProgramCache(const detail::ProgramCore& program, std::string_view options,
                 const Headers& headers, std::string folder);

    /// A built program; null if there is none, or if the driver rejects it.
    std::shared_ptr<detail::ProgramCore> load(const std::string& driver_options) const;
    /// Call it after a build from source. False if the driver had that in a cache of its own.
    bool store(const detail::ProgramCore& built) const;

private:
    /// Counts a build that PoCL's cache keeps, and gives the earlier ones; nothing for other
    /// drivers.
    std::optional<std::size_t> count_build() const;
    void store_binaries(const detail::ProgramCore& built) const;

    const detail::ProgramCore& program_;
    DiskCache disk_;
    std::string key_;
};

/// A digest of the paths and contents.
std::string digest_of(const Headers& headers);

}  // namespace frit::cl
