#include "os/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

#include "os/process.hpp"

namespace frit::os {
namespace {

namespace fs = std::filesystem;

bool is_own(const struct stat& file) {
    return file.st_uid == geteuid() && (file.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

}  // namespace

const bool has_symbolic_links = true;

fs::path path_of(std::string_view name) { return name; }

fs::path true_name(const fs::path& path) { return path.filename(); }

std::optional<FileStatus> status_of(const fs::path& path) {
    struct stat status{};
    if (lstat(path.c_str(), &status) != 0) return std::nullopt;
    return FileStatus{S_ISDIR(status.st_mode), static_cast<std::uint64_t>(status.st_size),
                      std::chrono::system_clock::from_time_t(status.st_mtim.tv_sec) +
                          std::chrono::duration_cast<std::chrono::system_clock::duration>(
                              std::chrono::nanoseconds(status.st_mtim.tv_nsec))};
}

bool is_private(const fs::path& path) {
    struct stat status{};
    return stat(path.c_str(), &status) == 0 && is_own(status);
}

std::string read_private(const fs::path& path, std::uint64_t most_bytes) {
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

bool write_atomically(const fs::path& path, std::string_view content) {
    std::string temporary = path.native() + ".XXXXXX";
    const int file = mkstemp(temporary.data());
    if (file < 0) return false;
    const bool whole = std::cmp_equal(write(file, content.data(), content.size()), content.size());
    if (close(file) == 0 && whole && std::rename(temporary.c_str(), path.c_str()) == 0) return true;
    unlink(temporary.c_str());
    return false;
}

bool prepare_folder(const fs::path& path) {
    mkdir(path.c_str(), S_IRWXU);
    std::error_code ignored;
    return fs::is_directory(path, ignored) && access(path.c_str(), W_OK) == 0;
}

fs::path make_unique_folder(const fs::path& start) {
    std::string pattern = start.native() + "XXXXXX";
    return mkdtemp(pattern.data()) ? pattern : "";
}

bool allows_execution(const fs::path& folder) {
    struct statvfs disk{};
    return statvfs(folder.c_str(), &disk) == 0 && (disk.f_flag & ST_NOEXEC) == 0;
}

fs::path user_cache_folder() {
    fs::path chosen = variable("XDG_CACHE_HOME").value_or("");
    if (!chosen.empty()) return chosen;
    const fs::path home = variable("HOME").value_or("");
    return home.empty() ? home : home / ".cache";
}

}  // namespace frit::os
