#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

// What `std::filesystem` lacks. None of these throws. A file or folder is private if it belongs to
// this user, and no other user but an administrator can change it.
namespace frit::os {

/// Takes a name as Frit's strings have it: in UTF-8 on Windows, and as plain bytes elsewhere.
std::filesystem::path path_of(std::string_view name);

/// The name under which its folder lists a file. Windows also finds it by other spellings.
std::filesystem::path true_name(const std::filesystem::path& path);

struct FileStatus {
    bool is_folder = false;
    std::uint64_t bytes = 0;
    std::chrono::system_clock::time_point changed;
};

/// Asks the system once, and does not follow a link.
std::optional<FileStatus> status_of(const std::filesystem::path& path);

bool is_private(const std::filesystem::path& path);

/// The content of a private, regular file of at most `most_bytes`; otherwise nothing.
std::string read_private(const std::filesystem::path& path, std::uint64_t most_bytes);

/// Makes or replaces a private file, which appears whole or not at all. A writer that is killed
/// leaves a file whose name starts with that of `path`.
bool write_atomically(const std::filesystem::path& path, std::string_view content);

/// Makes a private folder, unless the path is taken. Returns whether files can be made in it.
bool prepare_folder(const std::filesystem::path& path);

/// Makes a private folder whose path is `start` with a random ending. Empty if that fails.
std::filesystem::path make_unique_folder(const std::filesystem::path& start);

/// Whether the folder's file system lets programs load libraries from it.
bool allows_execution(const std::filesystem::path& folder);

/// The folder in which this user's programs keep their caches; empty if there is none.
std::filesystem::path user_cache_folder();

/// Whether any user can make a symbolic link.
extern const bool has_symbolic_links;

}  // namespace frit::os
