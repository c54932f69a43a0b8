#include "cl/pocl_cache.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <memory>
#include <tuple>
#include <vector>

#include "cl/api.hpp"
#include "cl/disk_cache.hpp"
#include "support/settings.hpp"

namespace frit::cl {
namespace {

namespace fs = std::filesystem;

constexpr const char* variable = "POCL_CACHE_DIR";
constexpr std::uint64_t usual_capacity = std::uint64_t{64} << 20;  // each start looks at every file
constexpr std::uint64_t least_free_space = std::uint64_t{64} << 20;
constexpr std::time_t seconds_in_use = 3600;

struct Entry {
    fs::path path;
    std::uint64_t bytes = 0;
    std::time_t used = 0;
    bool is_damaged = false;
};

std::vector<fs::path> children_of(const fs::path& folder) {
    std::vector<fs::path> all;
    std::error_code failed;
    for (fs::directory_iterator file(folder, failed), end; file != end; file.increment(failed)) {
        all.push_back(file->path());
    }
    return all;
}

auto changed(const struct stat& file) {
    return std::tuple(file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
}

// PoCL renames each whole file into its folder, so one that is newer has been written to since.
void inspect(const fs::path& path, Entry& entry) {
    struct stat own{};
    if (lstat(path.c_str(), &own) != 0) return;
    entry.used = std::max(entry.used, own.st_mtime);
    if (S_ISDIR(own.st_mode)) {
        for (const fs::path& child : children_of(path)) inspect(child, entry);
        return;
    }
    entry.bytes += own.st_size;
    struct stat folder{};
    const bool is_code =
        path.filename() == "program.bc" ||
        (path.extension() == ".so" && path.stem() == path.parent_path().parent_path().filename());
    if (!is_code || lstat(path.parent_path().c_str(), &folder) != 0) return;
    entry.is_damaged = entry.is_damaged || own.st_size == 0 || changed(own) > changed(folder);
}

bool is_part_of_hash(const std::string& name) {
    return std::ranges::all_of(name, [](char letter) { return letter >= 'A' && letter <= 'P'; });
}

// Only what PoCL has made, since the folder may be the user's.
std::vector<Entry> entries_in(const fs::path& folder) {
    std::vector<Entry> entries;
    for (const fs::path& child : children_of(folder)) {
        const std::string name = child.filename();
        if (name.starts_with("tempfile")) entries.push_back({child});
        if (name.size() != 2 || !is_part_of_hash(name)) continue;
        for (const fs::path& program : children_of(child)) {
            if (is_part_of_hash(program.filename())) entries.push_back({program});
        }
    }
    for (Entry& entry : entries) inspect(entry.path, entry);
    return entries;
}

bool has_space(const fs::path& folder) {
    std::error_code failed;
    return fs::space(folder, failed).available >= least_free_space && !failed;
}

fs::path temporary_folder() {
    static std::string& made = *new std::string;
    for (const std::string& parent :
         {setting("TMPDIR").value_or("/tmp"), std::string("/tmp"), std::string("/dev/shm")}) {
        made = parent + "/frit-pocl-XXXXXX";
        if (!has_space(parent) || !mkdtemp(made.data())) continue;
        std::atexit([] {
            std::error_code ignored;
            if (!in_forked_child()) fs::remove_all(made, ignored);
        });
        return made;
    }
    return {};
}

fs::path usable_folder() {
    const fs::path own = pocl_cache_folder();
    if (!DiskCache(own.parent_path()).prepare() || !DiskCache(own).prepare() || !is_private(own)) {
        return temporary_folder();
    }
    tidy_pocl_cache(own, usual_capacity);
    return has_space(own) ? own : temporary_folder();
}

}  // namespace

fs::path pocl_cache_folder() {
    if (const auto chosen = setting(variable)) return *chosen;
    const std::string frits = DiskCache::default_folder();
    std::error_code ignored;
    return frits.empty() ? fs::path() : fs::absolute(frits, ignored) / "pocl";
}

std::uint64_t tidy_pocl_cache(const fs::path& folder, std::uint64_t capacity) {
    std::vector<Entry> entries = entries_in(folder);
    std::ranges::sort(entries, std::greater(), &Entry::used);
    std::uint64_t kept = 0;
    for (const Entry& entry : entries) {
        const bool is_recent = entry.used > std::time(nullptr) - seconds_in_use;
        const bool is_left_over = !is_recent && entry.path.parent_path() == folder;
        const bool fits = is_recent || (kept + entry.bytes <= capacity && !is_left_over);
        std::error_code failed;
        if (entry.is_damaged || capacity == 0 || !fits) {
            fs::remove_all(entry.path, failed);
            if (!failed) continue;
        }
        kept += entry.bytes;
    }
    return kept;
}

// PoCL reads the variable when it first lists its devices. A child process must not inherit it.
void with_own_pocl_cache(const std::function<void()>& start) {
    const fs::path folder = setting(variable) ? fs::path() : usable_folder();
    if (folder.empty()) return start();
    setenv(variable, folder.c_str(), 1);
    const std::unique_ptr<const char, int (*)(const char*)> unsets(variable, unsetenv);
    start();
}

}  // namespace frit::cl
