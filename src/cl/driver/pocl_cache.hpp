#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

#include "frit/cl/device.hpp"

// PoCL compiles through a cache of its own. It crashes on a damaged file there, in every later run
// too, and cannot build if the folder is read-only or full.
namespace frit::cl {

/// Runs `start`, which starts the drivers, with PoCL's cache in Frit's folder or else in a
/// temporary one. If the user has set `POCL_CACHE_DIR`, that stays as it is.
void with_own_pocl_cache(const std::function<void()>& start);

/// Whether it is PoCL's, and so finds a source that it has built before in its own cache.
bool caches_builds(const Device& device);

/// Call it before a build, since the folder may have been deleted.
void restore_pocl_cache();

/// The user's, or the one in Frit's folder; empty if there is neither.
std::filesystem::path pocl_cache_folder();

/// Removes the programs that are damaged, and then those used longest ago until the rest fit or
/// may be in use. With no capacity it removes all. Returns the bytes that are left.
std::uint64_t tidy_pocl_cache(const std::filesystem::path& folder, std::uint64_t capacity);

}  // namespace frit::cl
