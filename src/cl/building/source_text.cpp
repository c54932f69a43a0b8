#include "cl/building/source_text.hpp"

#include <algorithm>
#include <bit>

#include "support/text.hpp"

namespace frit::cl {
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

// The end of the string or character literal that starts at `start`, or else of its line.
std::size_t literal_end(std::string_view code, std::size_t start) {
    std::size_t at = start + 1;
    while (at < code.size() && code[at] != code[start] && code[at] != '\n') {
        at += code[at] == '\\' ? 2 : 1;
    }
    return std::min(at + 1, code.size());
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

bool is_in_name(unsigned char c) { return std::isalnum(c) || c == '_'; }

bool is_spirv(std::string_view source) {
    return source.starts_with("\x03\x02\x23\x07") || source.starts_with("\x07\x23\x02\x03");
}

std::vector<std::string_view> lines_of(std::string_view source) {
    std::vector<std::string_view> lines;
    while (!source.empty()) {
        lines.push_back(source.substr(0, source.find('\n')));
        source.remove_prefix(std::min(lines.back().size() + 1, source.size()));
    }
    return lines;
}

std::string without_comments(std::string_view source) {
    std::string joined;
    for (const std::string_view line : lines_of(source)) {
        joined += line.ends_with('\\') ? line.substr(0, line.size() - 1) : line;
        if (!line.ends_with('\\')) joined += '\n';
    }
    std::string code;
    for (std::size_t at = 0, end = 0; at < joined.size(); at = end) {
        const std::string_view next = std::string_view(joined).substr(at, 2);
        if (next == "//" || next == "/*") {
            end = next == "//" ? joined.find('\n', at)
                               : std::min(joined.find("*/", at + 2), joined.size()) + 2;
            code += ' ';
        } else {
            end = next[0] == '"' || next[0] == '\'' ? literal_end(joined, at) : at + 1;
            code.append(joined, at, end - at);
        }
    }
    return code;
}

std::vector<std::string_view> tokens_of(std::string_view code) {
    const auto is_one_of = [&](std::size_t at, std::string_view signs) {
        return at < code.size() && signs.find(code[at]) != std::string_view::npos;
    };
    std::vector<std::string_view> all;
    for (std::size_t at = 0, end = 0; at < code.size(); at = end) {
        end = at + 1;
        if (std::isspace(static_cast<unsigned char>(code[at]))) continue;
        if (is_one_of(at, "\"'")) end = literal_end(code, at);
        while (is_in_name(code[at]) && end < code.size() && is_in_name(code[end])) ++end;
        if (is_one_of(at, "+-&|<>") && is_one_of(end, code.substr(at, 1))) ++end;
        if (is_one_of(at, "+-*/%&|^<>=!") && is_one_of(end, "=")) ++end;
        all.push_back(code.substr(at, end - at));
    }
    return all;
}

std::optional<std::string> with_unused_parameters(std::string_view source) {
    const std::string whole = without_comments(source);
    const std::string_view code = whole;
    std::string changed;
    std::size_t copied = 0;
    for (std::size_t word = 0; (word = code.find("kernel", word)) != std::string::npos; ++word) {
        const std::string_view before = code.substr(0, word);
        const bool starts = word == 0 || !is_in_name(before.back()) || before.ends_with("__");
        if (!starts || word + 6 == code.size() || is_in_name(code[word + 6])) continue;
        const std::size_t body = std::min(code.find_first_of("{};", word), code.size());
        const std::string_view head = code.substr(word, body - word);
        const std::size_t open = head.rfind('(');
        const std::size_t close = head.find(')', open);
        if (code.substr(body).starts_with('{') && close != std::string::npos) {
            const std::string_view inside = trim(head.substr(open + 1, close - open - 1));
            if (inside.empty() || inside == "void") {
                changed +=
                    text("{}(int {}", code.substr(copied, word + open - copied), unused_parameter);
                copied = word + close;
            }
        }
        word = body;
    }
    return changed.empty() ? std::nullopt : std::optional(changed.append(code.substr(copied)));
}

}  // namespace frit::cl
