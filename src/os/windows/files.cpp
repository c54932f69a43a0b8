#include "os/files.hpp"

#include <random>
#include <utility>

#include "os/process.hpp"
#include "os/windows/security.hpp"

namespace frit::os {
namespace {

namespace fs = std::filesystem;

/// An open file or folder. Other processes may remove it meanwhile, but not replace it.
class File {
public:
    File(const fs::path& path, DWORD access, DWORD creation = OPEN_EXISTING)
        : handle_(CreateFileW(path.c_str(), access,
                              FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                              creation == CREATE_NEW ? private_attributes() : nullptr, creation,
                              FILE_FLAG_BACKUP_SEMANTICS, nullptr)) {}
    ~File() {
        if (is_open()) CloseHandle(handle_);
    }
    File(const File&) = delete;
    File& operator=(const File&) = delete;

    bool is_open() const { return handle_ != INVALID_HANDLE_VALUE; }
    HANDLE get() const { return handle_; }

private:
    HANDLE handle_;
};

std::uint64_t joined(DWORD high, DWORD low) { return std::uint64_t{high} << 32 | low; }

fs::path with_random_ending(fs::path start) {
    std::random_device draw;
    return start += std::to_string(joined(draw(), draw()));
}

}  // namespace

const bool has_symbolic_links = false;

fs::path path_of(std::string_view name) {
    const auto size = static_cast<int>(name.size());
    std::wstring wide(size, L'\0');
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): `size` is its length
    wide.resize(MultiByteToWideChar(CP_UTF8, 0, name.data(), size, wide.data(), size));
    return wide;
}

fs::path true_name(const fs::path& path) {
    WIN32_FIND_DATAW found{};
    HANDLE search = FindFirstFileW(path.c_str(), &found);
    if (search == INVALID_HANDLE_VALUE) return path.filename();
    FindClose(search);
    return found.cFileName;
}

std::optional<FileStatus> status_of(const fs::path& path) {
    using Ticks = std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;
    constexpr std::chrono::sys_days epoch = std::chrono::January / 1 / 1601;
    WIN32_FILE_ATTRIBUTE_DATA file{};
    if (!GetFileAttributesExW(path.c_str(), GetFileExInfoStandard, &file)) return std::nullopt;
    const DWORD kind =
        file.dwFileAttributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT);
    const Ticks age(
        joined(file.ftLastWriteTime.dwHighDateTime, file.ftLastWriteTime.dwLowDateTime));
    return FileStatus{kind == FILE_ATTRIBUTE_DIRECTORY,
                      joined(file.nFileSizeHigh, file.nFileSizeLow), epoch + age};
}

bool is_private(const fs::path& path) {
    const File file(path, READ_CONTROL);
    return file.is_open() && is_own(file.get());
}

std::string read_private(const fs::path& path, std::uint64_t most_bytes) {
    const File file(path, GENERIC_READ);
    LARGE_INTEGER size{};
    if (!file.is_open() || GetFileType(file.get()) != FILE_TYPE_DISK || !is_own(file.get()) ||
        !GetFileSizeEx(file.get(), &size) || size.HighPart != 0 || size.LowPart > most_bytes) {
        return {};
    }
    std::string content(size.LowPart, '\0');
    DWORD read = 0;
    if (!ReadFile(file.get(), content.data(), size.LowPart, &read, nullptr) || read != size.LowPart)
        content.clear();
    return content;
}

bool write_atomically(const fs::path& path, std::string_view content) {
    const fs::path temporary = with_random_ending(path.native() + L".");
    DWORD written = 0;
    {
        const File file(temporary, GENERIC_WRITE, CREATE_NEW);
        if (!file.is_open()) return false;
        WriteFile(file.get(), content.data(), static_cast<DWORD>(content.size()), &written,
                  nullptr);
    }
    if (written == content.size() &&
        MoveFileExW(temporary.c_str(), path.c_str(), MOVEFILE_REPLACE_EXISTING)) {
        return true;
    }
    DeleteFileW(temporary.c_str());
    return false;
}

bool prepare_folder(const fs::path& path) {
    CreateDirectoryW(path.c_str(), private_attributes());
    std::error_code ignored;
    return fs::is_directory(path, ignored) && File(path, FILE_ADD_FILE).is_open();
}

fs::path make_unique_folder(const fs::path& start) {
    const fs::path path = with_random_ending(start);
    return CreateDirectoryW(path.c_str(), private_attributes()) ? path : fs::path();
}

bool allows_execution(const fs::path& /*folder*/) { return true; }

fs::path user_cache_folder() { return path_of(variable("LOCALAPPDATA").value_or("")); }

}  // namespace frit::os
