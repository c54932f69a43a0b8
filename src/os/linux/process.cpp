#include "os/process.hpp"

#include <pthread.h>
#include <unistd.h>

#include <cstdlib>

namespace frit::os {

std::optional<std::string> variable(const char* name) {
    const char* value = std::getenv(name);
    return value ? std::optional<std::string>(value) : std::nullopt;
}

void set_variable(const char* name, const std::optional<std::string>& value) {
    if (value) {
        setenv(name, value->c_str(), 1);
    } else {
        unsetenv(name);
    }
}

bool at_fork(const ForkHandlers& handlers) noexcept {
    return pthread_atfork(handlers.before, handlers.in_parent, handlers.in_child) == 0;
}

std::int64_t thread_stack_bytes() {
    pthread_attr_t usual;
    std::size_t size = 0;
    if (pthread_attr_init(&usual) != 0) return 0;
    pthread_attr_getstacksize(&usual, &size);
    pthread_attr_destroy(&usual);
    return static_cast<std::int64_t>(size);
}

std::int64_t physical_memory_bytes() { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

}  // namespace frit::os
