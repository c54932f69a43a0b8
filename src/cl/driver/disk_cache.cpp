#include "cl/driver/disk_cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "support/hash.hpp"
#include "support/settings.hpp"
#include "support/text.hpp"

namespace frit::cl {
namespace {

namespace fs = std::filesystem;

// A new entry format takes a new suffix, so releases can share a folder.
constexpr std::string_view suffix = ".frit1";
constexpr std::size_t checksum_size = 32;
constexpr unsigned trims_for_each_filling = 64;

std::string entry_path(const std::string& folder, const std::string& key) {
    return text("{}/{}{}", folder, key, suffix);
}

// Only this user can read or write the new file.
bool write_atomically(const std::string& path, std::string_view content) {
    std::string temporary = path + ".XXXXXX";
    const int file = mkstemp(temporary.data());
    if (file < 0) return false;
    const bool whole =
        write(file, content.data(), content.size()) == static_cast<ssize_t>(content.size());
    if (close(file) == 0 && whole && std::rename(temporary.c_str(), path.c_str()) == 0) return true;
    unlink(temporary.c_str());
    return false;
}

bool is_own(const struct stat& file) {
    return file.st_uid == geteuid() && (file.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

// A binary is code that this process runs, so a file that another user could have written is
// ignored.
std::string read_private(const std::string& path, std::uint64_t most_bytes) {
    const int file = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) return {};
    std::string content;
    struct stat status{};
    if (fstat(file, &status) == 0 && S_ISREG(status.st_mode) && is_own(status) &&
        std::cmp_less_equal(status.st_size, most_bytes)) {
        content.resize(status.st_size);
        if (read(file, content.data(), content.size()) != status.st_size) content.clear();
    }
    close(file);
    return content;
}

}  // namespace

bool is_private(const std::string& path) {
    struct stat status{};
    return stat(path.c_str(), &status) == 0 && is_own(status);
}

std::string DiskCache::default_folder() {
    if (const auto chosen = setting("FRIT_CACHE_DIR")) return *chosen;
    if (const auto caches = setting("XDG_CACHE_HOME")) return *caches + "/frit";
    if (const auto home = setting("HOME")) return *home + "/.cache/frit";
    return {};
}

DiskCache::DiskCache(std::string folder, std::uint64_t capacity)
    : folder_(std::move(folder)), capacity_(capacity) {
    std::error_code ignored;
    if (!folder_.empty()) folder_ = fs::absolute(folder_, ignored);
}

std::optional<std::string> DiskCache::load(const std::string& key) const {
    if (folder_.empty()) return std::nullopt;
    const std::string path = entry_path(folder_, key);
    const std::string entry = read_private(path, capacity_);
    if (entry.size() <= checksum_size) return std::nullopt;
    std::string binary = entry.substr(checksum_size);
    if (!entry.starts_with(digest(binary))) return std::nullopt;
    std::error_code ignored;
    fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
    return binary;
}

bool DiskCache::prepare() const {
    std::error_code ignored;
    const fs::path own = (fs::path(folder_) / "").parent_path();
    fs::create_directories(own.parent_path(), ignored);
    mkdir(own.c_str(), S_IRWXU);
    return fs::is_directory(folder_, ignored) && access(folder_.c_str(), W_OK) == 0;
}

void DiskCache::store(const std::vector<std::string>& keys, std::string_view binary) const {
    if (binary.empty() || binary.size() >= capacity_ || !prepare()) return;
    const std::string entry = digest(binary).append(binary);
    std::string first;
    for (const std::string& key : keys) {
        const std::string path = entry_path(folder_, key);
        if (!first.empty() && link(first.c_str(), path.c_str()) == 0) continue;
        if (!write_atomically(path, entry)) return;
        first = path;
    }
    static std::atomic<std::uint64_t> untrimmed = default_capacity;
    untrimmed += entry.size();
    if (untrimmed < capacity_ / trims_for_each_filling) return;
    untrimmed = 0;
    trim();
}

std::uint64_t DiskCache::trim() const {
    struct Entry {
        fs::file_time_type used;
        std::uint64_t bytes;
        fs::path path;
    };
    std::vector<Entry> entries;
    std::error_code failed;
    for (fs::directory_iterator file(folder_, failed), end; file != end; file.increment(failed)) {
        // The temporary files of killed writers count too; files that are not Frit's do not.
        if (file->path().filename().native().find(suffix) == std::string::npos) continue;
        const std::uint64_t size = file->file_size(failed);
        if (failed) continue;
        const std::uint64_t names = std::max<std::uint64_t>(file->hard_link_count(failed), 1);
        entries.push_back({file->last_write_time(failed), size / names, file->path()});
    }
    std::sort(entries.begin(), entries.end(),
              [](const Entry& a, const Entry& b) { return a.used > b.used; });
    std::uint64_t total = 0;
    std::uint64_t kept = 0;
    for (const Entry& entry : entries) {
        total += entry.bytes;
        if (total < capacity_ || !fs::remove(entry.path, failed)) kept += entry.bytes;
    }
    return kept;
}

}  // namespace frit::cl
