#include "ctext/scanner.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "ctext/lines.hpp"
#include "support/text.hpp"

namespace frit::ctext {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
// `rest` starts with a comment that runs to the end of its line, which a backslash continues.
std::size_t line_size(std::string_view rest) {
    std::size_t end = rest.find('\n');
    while (end != std::string_view::npos && rest[end - 1] == '\\') end = rest.find('\n', end + 1);
    return std::min(end, rest.size());
}

// The size of the blank or the comment that `rest` starts with, or 0.
std::size_t gap_size(std::string_view rest) {
    if (rest.starts_with("\\\n")) return 2;
    if (rest.starts_with("//")) return line_size(rest);
    if (rest.starts_with("/*")) return std::min(rest.find("*/", 2), rest.size() - 2) + 2;
    return !rest.empty() && std::isspace(static_cast<unsigned char>(rest[0])) != 0 ? 1 : 0;
}

std::size_t number_size(std::string_view rest) {
    const auto continues = [&](std::size_t at) {
        const bool is_sign = rest[at] == '+' || rest[at] == '-';
        return is_in_name(rest[at]) || rest[at] == '.' ||
               (is_sign && is_among(rest.substr(at - 1, 1), "e E p P"));
    };
    std::size_t size = 1;
    while (size < rest.size() && continues(size)) ++size;
    return size;
}

// A literal that is not closed ends with its line.
std::size_t literal_size(std::string_view rest) {
    std::size_t size = 1;
    while (size < rest.size() && rest[size] != rest[0] && rest[size] != '\n') {
        size += rest[size] == '\\' ? 2 : 1;
    }
    return size < rest.size() && rest[size] == rest[0] ? size + 1 : std::min(size, rest.size());
}

std::pair<TokenKind, std::size_t> first_token(std::string_view rest) {
    if (rest.empty()) return {TokenKind::end, 0};
    if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) {
        return {TokenKind::number, number_size(rest)};
    }
    if (is_in_name(rest[0])) {
        return {TokenKind::word, std::ranges::find_if_not(rest, is_in_name) - rest.begin()};
    }
    if (rest[0] == '"' || rest[0] == '\'') return {TokenKind::literal, literal_size(rest)};
    if (rest.size() > 2 && is_among(rest.substr(0, 3), "<<< <<= >>= ..."))
        return {TokenKind::symbol, 3};
    const bool is_pair = rest.size() > 1 && is_among(rest.substr(0, 2),
                                                     ":: -> ## && || ++ -- == != <= >= += -= *= "
                                                     "/= %= &= |= ^= << >>");
    return {TokenKind::symbol, is_pair ? 2 : 1};
}

}  // namespace

bool is_in_name(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || is_digit(c);
}

std::string_view Scanner::take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    line_ += static_cast<int>(std::ranges::count(taken, '\n'));
    rest_.remove_prefix(size);
    return taken;
}

Token Scanner::next() {
    // A line end in a comment or after a backslash does not end a directive.
    bool starts_line = std::exchange(is_first_, false);
    std::size_t gap = 0;
    while (const std::size_t size = gap_size(rest_.substr(gap))) {
        starts_line = starts_line || rest_[gap] == '\n';
        gap += size;
    }
    Token token{.before = take(gap), .line = line_};
    if (starts_line) directive_ = rest_.starts_with('#') ? line_ : 0;
    const auto [kind, size] = first_token(rest_);
    token.kind = kind;
    token.text = take(size);
    token.directive = kind == TokenKind::end ? 0 : directive_;
    return token;
}

std::vector<Token> tokenize(std::string_view source) {
    std::vector<Token> all;
    Scanner scanner(source);
    for (Token token = scanner.next(); token.kind != TokenKind::end; token = scanner.next()) {
        all.push_back(token);
    }
    return all;
}

std::vector<Directive> directives_of(std::string_view source) {
    std::vector<Directive> all;
    Scanner scanner(source);
    for (Token token = scanner.next(); token.kind != TokenKind::end;) {
        const int directive = token.directive;
        token = scanner.next();
        if (directive == 0 || token.directive != directive) continue;
        const Token name = token;
        Token last = name;
        for (; token.directive == directive; token = scanner.next()) last = token;
        if (name.is_word()) all.push_back({name.text, trim({name.text.end(), last.text.end()})});
    }
    return all;
}

std::string without_comments(std::string_view source) {
    const std::string joined = join_continued_lines(source);
    std::string code;
    for (std::string_view rest = joined; !rest.empty();) {
        const std::size_t gap = gap_size(rest);
        const std::size_t size = gap > 0 ? gap : first_token(rest).second;
        code += gap > 0 && rest[0] == '/' ? " " : rest.substr(0, size);
        rest.remove_prefix(size);
    }
    return code;
}

}  // namespace frit::ctext
