#pragma once

#include <optional>
#include <span>
#include <string>

namespace frit::os {

/// A shared library. It is never unloaded, because drivers run threads of their own.
class Library {
public:
    /// Takes a path, or a name that the system seeks in its usual folders.
    static std::optional<Library> load(const std::string& name);
    static std::optional<Library> if_loaded(const std::string& name);

    /// Null if the library has no such function.
    void* function(const char* name) const;

private:
    explicit Library(void* handle) : handle_(handle) {}

    void* handle_;
};

struct OpenclLibrary {
    const char* name;
    /// Whether a program may call a driver through the table at the start of its handles.
    bool exposes_drivers;
};

/// The library through which programs reach OpenCL on this system.
extern const OpenclLibrary opencl_library;

struct CodePlace {
    const void* library = nullptr;   ///< the address at which it is loaded
    const char* function = nullptr;  ///< null if the system cannot name it
};

CodePlace place_of_code(const void* address);

/// Fills `room` with the return addresses of this thread, innermost first. Returns the filled part.
std::span<void*> return_addresses(std::span<void*> room);

}  // namespace frit::os
