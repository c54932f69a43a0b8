#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace frit::cl {

/// Program binaries in a folder that many processes may share. An entry is one checksummed file
/// that appears atomically. A folder that cannot be read or written only costs time.
class DiskCache {
public:
    static constexpr std::uint64_t default_capacity = std::uint64_t{512} << 20;

    /// `FRIT_CACHE_DIR`, else "frit" in the user's cache folder; empty if there is none.
    static std::filesystem::path default_folder();

    /// An empty `folder` stores nothing.
    explicit DiskCache(std::filesystem::path folder, std::uint64_t capacity = default_capacity);

    /// `key` is a digest. Returns nothing if the entry is missing, damaged or not private.
    std::optional<std::string> load(const std::string& key) const;

    /// Makes the folder if need be. False if nothing can be stored in it.
    bool prepare() const;

    /// Stores `binary` once, to be found by each of `keys`.
    void store(const std::vector<std::string>& keys, std::string_view binary) const;

    /// Removes the least recently used entries until the rest fit the capacity, and returns the
    /// bytes that remain.
    std::uint64_t trim() const;

private:
    std::filesystem::path folder_;
    std::uint64_t capacity_;
};

}  // namespace frit::cl
