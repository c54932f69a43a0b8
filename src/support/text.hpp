#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace frit {

std::string render(fmt::string_view pattern, fmt::format_args arguments);

/// `fmt::format`, with the formatting code compiled once and no shared library to ship.
template <class... Args>
std::string text(fmt::format_string<const Args&...> pattern, const Args&... arguments) {
#if FMT_VERSION >= 100000  // fmt 12 deprecates the conversion that older ones need
    return render(pattern.get(), fmt::make_format_args(arguments...));
#else
    return render(pattern, fmt::make_format_args(arguments...));
#endif
}

/// Formats a size, as in "512 B" and "3.0 GiB".
std::string bytes_text(std::uint64_t bytes);

std::string join(const std::vector<std::string>& parts, std::string_view separator);

std::string lowercase(std::string_view original);

std::string_view trim(std::string_view padded);

/// Whether `word` is one of `words`, which are separated by blanks, as in "if for while".
bool is_among(std::string_view word, std::string_view words);

}  // namespace frit
