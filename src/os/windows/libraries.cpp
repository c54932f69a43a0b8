#include "os/libraries.hpp"

#include <windows.h>

#include "os/files.hpp"

namespace frit::os {

// Wine's library passes on the handles of a Linux driver, whose functions expect their arguments
// in other registers.
const OpenclLibrary opencl_library{"OpenCL.dll", false};

// These flags leave out the current folder, which anyone may have put a library in.
std::optional<Library> Library::load(const std::string& name) {
    std::filesystem::path path = path_of(name);
    if (path.has_parent_path()) path = std::filesystem::absolute(path);
    const DWORD folders = LOAD_LIBRARY_SEARCH_DEFAULT_DIRS |
                          (path.is_absolute() ? LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR : 0);
    HMODULE handle = LoadLibraryExW(path.make_preferred().c_str(), nullptr, folders);
    return handle ? std::optional(Library(handle)) : std::nullopt;
}

std::optional<Library> Library::if_loaded(const std::string& name) {
    HMODULE handle = nullptr;
    GetModuleHandleExW(0, path_of(name).c_str(), &handle);
    return handle ? std::optional(Library(handle)) : std::nullopt;
}

void* Library::function(const char* name) const {
    return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), name));
}

CodePlace place_of_code(const void* address) {
    void* library = nullptr;
    RtlPcToFileHeader(const_cast<void*>(address), &library);
    return {library};
}

std::span<void*> return_addresses(std::span<void*> room) {
    return room.first(
        CaptureStackBackTrace(0, static_cast<DWORD>(room.size()), room.data(), nullptr));
}

}  // namespace frit::os
