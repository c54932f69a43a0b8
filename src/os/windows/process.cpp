#include "os/process.hpp"

#include <windows.h>

#include <cstdlib>

#include "os/files.hpp"

namespace frit::os {

std::optional<std::string> variable(const char* name) {
    const wchar_t* value = _wgetenv(path_of(name).c_str());
    return value ? std::optional(std::filesystem::path(value).string()) : std::nullopt;
}

void set_variable(const char* name, const std::optional<std::string>& value) {
    _wputenv_s(path_of(name).c_str(), path_of(value.value_or("")).c_str());
}

bool at_fork(const ForkHandlers& /*handlers*/) noexcept { return true; }

// The program's own header states it.
std::int64_t thread_stack_bytes() {
    const auto* program = reinterpret_cast<const char*>(GetModuleHandleW(nullptr));
    const auto* header = reinterpret_cast<const IMAGE_NT_HEADERS*>(
        program + reinterpret_cast<const IMAGE_DOS_HEADER*>(program)->e_lfanew);
    return static_cast<std::int64_t>(header->OptionalHeader.SizeOfStackReserve);
}

std::int64_t physical_memory_bytes() {
    MEMORYSTATUSEX memory{.dwLength = sizeof(MEMORYSTATUSEX)};
    GlobalMemoryStatusEx(&memory);
    return static_cast<std::int64_t>(memory.ullTotalPhys);
}

}  // namespace frit::os
