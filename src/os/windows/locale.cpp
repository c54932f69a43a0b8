#include "os/locale.hpp"

#include <clocale>
#include <memory>
#include <string>

namespace frit::os {

// The older C library, msvcrt, has one locale for all threads. There they all get the plain one for
// as long as the work takes.
void with_plain_locale(const std::function<void()>& work) {
    const int sharing = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
    const std::string outer = std::setlocale(LC_NUMERIC, nullptr);
    const auto restore = [sharing](const char* name) {
        std::setlocale(LC_NUMERIC, name);
        if (sharing != -1) _configthreadlocale(sharing);
    };
    const std::unique_ptr<const char, decltype(restore)> restores(outer.c_str(), restore);
    std::setlocale(LC_NUMERIC, "C");
    work();
}

}  // namespace frit::os
