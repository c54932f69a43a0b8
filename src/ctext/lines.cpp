#include "ctext/lines.hpp"

#include <algorithm>
#include <bit>

namespace frit::ctext {
namespace {

// The length of the UTF-8 character that `rest` starts with, or 0.
std::size_t character_size(std::string_view rest) {
    const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(rest[i]); };
    const std::size_t size = std::countl_one(byte(0));
    if (size == 0) return 1;
    if (byte(0) < 0xc2 || byte(0) > 0xf4 || size > rest.size()) return 0;
    for (std::size_t i = 1; i < size; ++i) {
        if (byte(i) >> 6 != 2) return 0;
    }
    return size;
}

}  // namespace

std::string clean_source(std::string_view source) {
    if (source.starts_with("\xef\xbb\xbf")) source.remove_prefix(3);
    while (source.ends_with('\0')) source.remove_suffix(1);
    std::string clean;
    clean.reserve(source.size());
    while (!source.empty()) {
        const std::size_t size = character_size(source);
        const auto first = static_cast<unsigned char>(source[0]);
        if (size == 0) {
            clean += {static_cast<char>(0xc0 | first >> 6), static_cast<char>(first & 0xbf)};
        } else if (first != '\r') {
            clean += source.substr(0, size);
        } else if (!source.starts_with("\r\n")) {
            clean += '\n';
        }
        source.remove_prefix(std::max<std::size_t>(size, 1));
    }
    return clean;
}

std::vector<std::string_view> lines_of(std::string_view source) {
    std::vector<std::string_view> lines;
    while (!source.empty()) {
        lines.push_back(source.substr(0, source.find('\n')));
        source.remove_prefix(std::min(lines.back().size() + 1, source.size()));
    }
    return lines;
}

std::string join_continued_lines(std::string_view source) {
    std::string joined;
    for (const std::string_view line : lines_of(source)) {
        joined += line.ends_with('\\') ? line.substr(0, line.size() - 1) : line;
        if (!line.ends_with('\\')) joined += '\n';
    }
    return joined;
}

}  // namespace frit::ctext
