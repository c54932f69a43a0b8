#define FMT_HEADER_ONLY
#include "support/text.hpp"

#include <fmt/format.h>

#include <array>
#include <cctype>

namespace frit {

std::string render(fmt::string_view pattern, fmt::format_args arguments) {
    return fmt::vformat(pattern, arguments);
}

std::string bytes_text(std::uint64_t bytes) {
    if (bytes < 1024) return text("{} B", bytes);
    constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double amount = static_cast<double>(bytes) / 1024;
    std::size_t unit = 0;
    for (; amount >= 1024; ++unit) amount /= 1024;
    return text("{:.1f} {}", amount, units[unit]);
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
    std::string result;
    for (const std::string& part : parts) {
        if (&part != parts.data()) result += separator;
        result += part;
    }
    return result;
}

std::string lowercase(std::string_view original) {
    std::string result(original);
    for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return result;
}

std::string_view trim(std::string_view padded) {
    constexpr std::string_view blanks{" \t\r\n\0", 5};
    const auto first = padded.find_first_not_of(blanks);
    if (first == std::string_view::npos) return {};
    return padded.substr(first, padded.find_last_not_of(blanks) - first + 1);
}

bool is_among(std::string_view word, std::string_view words) {
    if (word.empty() || word.find(' ') != std::string_view::npos) return false;
    for (std::size_t at = 0; (at = words.find(word, at)) != std::string_view::npos; ++at) {
        const std::size_t end = at + word.size();
        if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' ')) {
            return true;
        }
    }
    return false;
}

}  // namespace frit
