#include "cl/driver/disk_cache.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "os/files.hpp"
#include "support/hash.hpp"
#include "support/settings.hpp"

namespace frit::cl {
namespace {

namespace fs = std::filesystem;

// A new entry format takes a new suffix, so releases can share a folder.
constexpr std::string_view suffix = ".frit1";
constexpr std::size_t checksum_size = 32;
constexpr unsigned trims_for_each_filling = 64;

fs::path entry_path(const fs::path& folder, std::string key) { return folder / key.append(suffix); }

}  // namespace

fs::path DiskCache::default_folder() {
    if (const auto chosen = setting("FRIT_CACHE_DIR")) return os::path_of(*chosen);
    const fs::path caches = os::user_cache_folder();
    return caches.empty() ? caches : caches / "frit";
}

DiskCache::DiskCache(fs::path folder, std::uint64_t capacity)
    : folder_(std::move(folder)), capacity_(capacity) {
    std::error_code ignored;
    if (!folder_.empty()) folder_ = fs::absolute(folder_, ignored);
}

std::optional<std::string> DiskCache::load(const std::string& key) const {
    if (folder_.empty()) return std::nullopt;
    const fs::path path = entry_path(folder_, key);
    // A binary is code that this process runs, so no other user may have written it.
    const std::string entry = os::read_private(path, capacity_);
    if (entry.size() <= checksum_size) return std::nullopt;
    std::string binary = entry.substr(checksum_size);
    if (!entry.starts_with(digest(binary))) return std::nullopt;
    std::error_code ignored;
    fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
    return binary;
}

bool DiskCache::prepare() const {
    std::error_code ignored;
    const fs::path own = (folder_ / "").parent_path();
    fs::create_directories(own.parent_path(), ignored);
    return os::prepare_folder(own);
}

void DiskCache::store(const std::vector<std::string>& keys, std::string_view binary) const {
    if (binary.empty() || binary.size() >= capacity_ || !prepare()) return;
    const std::string entry = digest(binary).append(binary);
    fs::path first;
    for (const std::string& key : keys) {
        const fs::path path = entry_path(folder_, key);
        std::error_code failed;
        if (!first.empty()) fs::create_hard_link(first, path, failed);
        if ((first.empty() || failed) && !os::write_atomically(path, entry)) return;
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
        if (file->path().filename().string().find(suffix) == std::string::npos) continue;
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
