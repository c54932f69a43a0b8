#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

#include "frit/cl/device.hpp"

// Looks after the folder of PoCL's own cache. See `Quirk::crashes_on_damaged_cache`.
namespace frit::cl {

/// Runs `start`, which starts the drivers, with PoCL's cache in Frit's folder or else in a
/// temporary one. If the user has set `POCL_CACHE_DIR`, that stays as it is.
void with_own_pocl_cache(const std::function<void()>& start);

/// Whether it is better to cache a program's source than its binary: the device has
/// `Quirk::compiles_again_for_binary`, and the user has not switched PoCL's cache off.
bool caches_builds(const Device& device);

/// Makes the folder again if it has been deleted. Call this before a build.
void restore_pocl_cache();

/// The folder that `POCL_CACHE_DIR` names, or else the one in Frit's cache; empty if there is
/// neither.
std::filesystem::path pocl_cache_folder();

/// Removes damaged programs, and then the least recently used until the rest fit the capacity.
/// Those of the last hour stay, since they may be in use. A capacity of 0 removes all. Returns the
/// bytes that remain.
std::uint64_t tidy_pocl_cache(const std::filesystem::path& folder, std::uint64_t capacity);

}  // namespace frit::cl
