#include "cl/disk_cache.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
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
constexpr unsigned stores_between_trims = 64;

std::string entry_path(const std::string& folder, const std::string& key) {
    return text("{}/{}{}", folder, key, suffix);
}

// The new file is the user's alone.
bool write_atomically(const std::string& path, std::string_view content) {
    std::string draft = path + ".XXXXXX";
    const int file = mkstemp(draft.data());
    if (file < 0) return false;
    const bool whole =
        write(file, content.data(), content.size()) == static_cast<ssize_t>(content.size());
    if (close(file) == 0 && whole && std::rename(draft.c_str(), path.c_str()) == 0) return true;
    unlink(draft.c_str());
    return false;
}

}  // namespace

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
    std::ostringstream content;
    content << std::ifstream(path, std::ios::binary).rdbuf();
    const std::string entry = std::move(content).str();
    if (entry.size() <= checksum_size) return std::nullopt;
    std::string binary = entry.substr(checksum_size);
    if (!entry.starts_with(digest(binary))) return std::nullopt;
    std::error_code ignored;
    fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
    return binary;
}

bool DiskCache::prepare() const {
    std::error_code ignored;
    if (fs::create_directories(folder_, ignored)) {
        fs::permissions(folder_, fs::perms::owner_all, ignored);
    }
    return fs::is_directory(folder_, ignored) && access(folder_.c_str(), W_OK) == 0;
}

void DiskCache::store(const std::vector<std::string>& keys, std::string_view binary) const {
    if (binary.empty() || !prepare()) return;
    const std::string entry = digest(binary).append(binary);
    std::string first;
    for (const std::string& key : keys) {
        const std::string path = entry_path(folder_, key);
        if (!first.empty() && link(first.c_str(), path.c_str()) == 0) continue;
        if (!write_atomically(path, entry)) return;
        first = path;
    }
    static std::atomic<unsigned> stores = 0;
    if (stores++ % stores_between_trims == 0) trim();
}

void DiskCache::trim() const {
    struct Entry {
        fs::file_time_type used;
        std::uint64_t bytes;
        fs::path path;
    };
    std::vector<Entry> entries;
    std::error_code failed;
    for (fs::directory_iterator file(folder_, failed), end; file != end; file.increment(failed)) {
        // Drafts of killed writers count too; files that are not Frit's do not.
        if (file->path().filename().native().find(suffix) == std::string::npos) continue;
        const std::uint64_t size = file->file_size(failed);
        if (failed) continue;
        const std::uint64_t names = std::max<std::uint64_t>(file->hard_link_count(failed), 1);
        entries.push_back({file->last_write_time(failed), size / names, file->path()});
    }
    std::sort(entries.begin(), entries.end(),
              [](const Entry& a, const Entry& b) { return a.used > b.used; });
    std::uint64_t total = 0;
    for (const Entry& entry : entries) {
        total += entry.bytes;
        if (total > capacity_) fs::remove(entry.path, failed);
    }
}

}  // namespace frit::cl
