#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace frit::os {

/// An environment variable. On Windows, this and every other string is in UTF-8.
std::optional<std::string> variable(const char* name);

/// Sets an environment variable, or with no value removes it.
void set_variable(const char* name, const std::optional<std::string>& value);

/// Each may be null. None is ever called on a system without `fork`.
struct ForkHandlers {
    void (*before)() = nullptr;
    void (*in_parent)() = nullptr;
    void (*in_child)() = nullptr;
};

bool at_fork(const ForkHandlers& handlers) noexcept;

/// The stack of a new thread, or 0 if that is not known.
std::int64_t thread_stack_bytes();

std::int64_t physical_memory_bytes();

}  // namespace frit::os
