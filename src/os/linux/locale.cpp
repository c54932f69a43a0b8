#include "os/locale.hpp"

#include <clocale>
#include <memory>
#include <type_traits>

namespace frit::os {

void with_plain_locale(const std::function<void()>& work) {
    static auto* const plain = newlocale(LC_ALL_MASK, "C", nullptr);
    const std::unique_ptr<std::remove_pointer_t<locale_t>, locale_t (*)(locale_t)> restores(
        uselocale(plain), uselocale);
    work();
}

}  // namespace frit::os
