#pragma once

#include <functional>

namespace frit::os {

/// Runs `work` with the C library's numbers written as in C. Other threads keep their locale.
void with_plain_locale(const std::function<void()>& work);

}  // namespace frit::os
