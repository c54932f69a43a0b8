#include "cl/driver/pocl_cache.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <vector>

#include "cl/driver/api.hpp"
#include "cl/driver/disk_cache.hpp"
#include "cl/driver/quirks.hpp"
#include "os/files.hpp"
#include "os/process.hpp"
#include "support/settings.hpp"

namespace frit::cl {
namespace {

namespace fs = std::filesystem;
using std::chrono::system_clock;

constexpr const char* variable = "POCL_CACHE_DIR";
constexpr std::uint64_t usual_capacity = std::uint64_t{64} << 20;  // each start looks at every file
constexpr std::uint64_t least_free_space = std::uint64_t{64} << 20;
constexpr std::chrono::hours time_in_use{1};

struct Entry {
    fs::path path;
    std::uint64_t bytes = 0;
    system_clock::time_point used;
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

template <class Part>
std::optional<Part> part_at(std::ifstream& file, std::uint64_t place) {
    Part part{};
    file.seekg(static_cast<std::streamoff>(place))
        .read(reinterpret_cast<char*>(&part), sizeof part);
    return file ? std::optional(part) : std::nullopt;
}

// Checks that a file is not truncated. A library ends with its table of sections, and bitcode is a
// sequence of blocks that state their lengths.
bool is_whole(const fs::path& path, std::uint64_t size) {
    std::ifstream file(path, std::ios::binary);
    if (path.extension() == ".so") {
        // These are the fields e_shoff, e_shentsize and e_shnum of a 64-bit ELF header.
        const std::uint64_t table = part_at<std::uint64_t>(file, 40).value_or(0);
        const std::uint64_t section_bytes = part_at<std::uint16_t>(file, 58).value_or(0);
        const std::uint64_t sections = part_at<std::uint16_t>(file, 60).value_or(0);
        return file && table > 0 && table + sections * section_bytes <= size;
    }
    std::uint64_t end = 4;
    for (int blocks = 0; end < size && blocks < 16; ++blocks) {
        end += 8 + 4 * std::uint64_t{part_at<std::uint32_t>(file, end + 4).value_or(0)};
    }
    return end == size && size > 4;
}

// PoCL renames each finished file into its folder, so a file that is newer than its folder has been
// changed since.
void inspect(const fs::path& path, Entry& entry) {
    const std::optional<os::FileStatus> own = os::status_of(path);
    if (!own) return;
    entry.used = std::max(entry.used, own->changed);
    if (own->is_folder) {
        for (const fs::path& child : children_of(path)) inspect(child, entry);
        return;
    }
    entry.bytes += own->bytes;
    const bool is_code =
        path.filename() == "program.bc" ||
        (path.extension() == ".so" && path.stem() == path.parent_path().parent_path().filename());
    const auto folder = is_code ? os::status_of(path.parent_path()) : std::nullopt;
    if (folder && (own->changed > folder->changed || !is_whole(path, own->bytes)))
        entry.is_damaged = true;
}

bool is_part_of_hash(const std::string& name) {
    return std::ranges::all_of(name, [](char letter) { return letter >= 'A' && letter <= 'P'; });
}

// Lists only what PoCL has made, since the folder may also hold the user's files.
std::vector<Entry> entries_in(const fs::path& folder) {
    std::vector<Entry> entries;
    for (const fs::path& child : children_of(folder)) {
        const std::string name = child.filename().string();
        if (name.starts_with("tempfile")) entries.push_back({child});
        if (name.size() != 2 || !is_part_of_hash(name)) continue;
        for (const fs::path& program : children_of(child)) {
            if (is_part_of_hash(program.filename().string())) entries.push_back({program});
        }
    }
    for (Entry& entry : entries) inspect(entry.path, entry);
    return entries;
}

// The folder needs free space and must allow execution, since PoCL loads libraries from it.
bool suits(const fs::path& folder) {
    std::error_code failed;
    return fs::space(folder, failed).available >= least_free_space && !failed &&
           os::allows_execution(folder);
}

// This is set while the drivers start. It is never destroyed, because an exit handler reads it.
fs::path& folder_in_use() {
    static auto& folder = *new fs::path;
    return folder;
}

fs::path temporary_folder() {
    std::error_code failed;
    for (const fs::path& parent :
         {fs::temp_directory_path(failed), fs::path("/tmp"), fs::path("/dev/shm")}) {
        fs::path made = suits(parent) ? os::make_unique_folder(parent / "frit-pocl-") : "";
        if (made.empty()) continue;
        std::atexit([] {
            std::error_code ignored;
            if (!in_forked_child()) fs::remove_all(folder_in_use(), ignored);
        });
        return made;
    }
    return {};
}

fs::path usable_folder() {
    const fs::path own = pocl_cache_folder();
    if (!DiskCache(own.parent_path()).prepare() || !DiskCache(own).prepare() ||
        !os::is_private(own)) {
        return temporary_folder();
    }
    tidy_pocl_cache(own, usual_capacity);
    return suits(own) ? own : temporary_folder();
}

}  // namespace

bool caches_builds(const Device& device) {
    return Quirks::of(device).has(Quirk::compiles_again_for_binary) &&
           setting("POCL_KERNEL_CACHE") != "0";
}

void restore_pocl_cache() {
    if (!folder_in_use().empty()) DiskCache(folder_in_use()).prepare();
}

fs::path pocl_cache_folder() {
    if (const auto chosen = setting(variable)) return os::path_of(*chosen);
    const fs::path frits = DiskCache::default_folder();
    std::error_code ignored;
    return frits.empty() ? fs::path() : fs::absolute(frits, ignored) / "pocl";
}

std::uint64_t tidy_pocl_cache(const fs::path& folder, std::uint64_t capacity) {
    std::vector<Entry> entries = entries_in(folder);
    std::ranges::sort(entries, std::greater(), &Entry::used);
    std::uint64_t kept = 0;
    for (const Entry& entry : entries) {
        const bool is_recent = entry.used > system_clock::now() - time_in_use;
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
    folder_in_use() = folder;
    os::set_variable(variable, folder.string());
    const auto unset = [](const char* name) { os::set_variable(name, std::nullopt); };
    const std::unique_ptr<const char, decltype(unset)> unsets(variable, unset);
    start();
}

}  // namespace frit::cl
