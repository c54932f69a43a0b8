#include "os/libraries.hpp"

#include <dlfcn.h>
#include <execinfo.h>

namespace frit::os {

const OpenclLibrary opencl_library{"libOpenCL.so.1", true};

std::optional<Library> Library::load(const std::string& name) {
    void* handle = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
    return handle ? std::optional(Library(handle)) : std::nullopt;
}

std::optional<Library> Library::if_loaded(const std::string& name) {
    void* handle = dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    return handle ? std::optional(Library(handle)) : std::nullopt;
}

void* Library::function(const char* name) const { return dlsym(handle_, name); }

CodePlace place_of_code(const void* address) {
    Dl_info info{};
    dladdr(address, &info);
    return {info.dli_fbase, info.dli_sname};
}

std::span<void*> return_addresses(std::span<void*> room) {
    return room.first(backtrace(room.data(), static_cast<int>(room.size())));
}

}  // namespace frit::os
