#include "cupy/tokens.hpp"

#include <algorithm>
#include <cctype>

#include "cl/source_text.hpp"
#include "frit/cl/error.hpp"
#include "support/text.hpp"

namespace frit::cupy {
namespace {

using Kind = Token::Kind;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

// Of the blank or the comment that `rest` starts with.
std::size_t gap_size(std::string_view rest) {
    if (rest.starts_with("\\\n")) return 2;
    if (rest.starts_with("//")) return std::min(rest.find('\n'), rest.size());
    if (rest.starts_with("/*")) return std::min(rest.find("*/", 2), rest.size() - 2) + 2;
    return !rest.empty() && std::isspace(static_cast<unsigned char>(rest[0])) != 0 ? 1 : 0;
}

std::size_t number_size(std::string_view rest) {
    const auto continues = [&](std::size_t at) {
        const bool is_sign = rest[at] == '+' || rest[at] == '-';
        return is_letter(rest[at]) || rest[at] == '.' ||
               (is_sign && is_among(rest.substr(at - 1, 1), "e E p P"));
    };
    std::size_t size = 1;
    while (size < rest.size() && continues(size)) ++size;
    return size;
}

std::size_t literal_size(std::string_view rest) {
    std::size_t size = 1;
    while (size < rest.size() && rest[size] != rest[0] && rest[size] != '\n') {
        size += rest[size] == '\\' ? 2 : 1;
    }
    return size < rest.size() && rest[size] == rest[0] ? size + 1 : std::min(size, rest.size());
}

std::pair<Kind, std::size_t> first_token(std::string_view rest) {
    if (rest.empty()) return {Kind::end, 0};
    if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) {
        return {Kind::number, number_size(rest)};
    }
    if (is_letter(rest[0])) {
        return {Kind::word, std::ranges::find_if_not(rest, is_letter) - rest.begin()};
    }
    if (rest[0] == '"' || rest[0] == '\'') return {Kind::literal, literal_size(rest)};
    if (rest.starts_with("<<<")) return {Kind::symbol, 3};
    const bool is_pair = rest.size() > 1 && is_among(rest.substr(0, 2),
                                                     ":: -> ## && || ++ -- == != <= >= += -= *= "
                                                     "/= %= &= |= ^=");
    return {Kind::symbol, is_pair ? 2 : 1};
}

}  // namespace

bool is_among(std::string_view word, std::string_view words) {
    if (word.empty()) return false;
    for (std::size_t at = 0; (at = words.find(word, at)) != std::string_view::npos; ++at) {
        const std::size_t end = at + word.size();
        if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' ')) {
            return true;
        }
    }
    return false;
}

bool Token::is_among(std::string_view words) const { return cupy::is_among(text, words); }

Tokens Tokens::of(std::string label, std::string_view source) {
    const std::string clean = cl::clean_source(source);
    std::string_view rest = clean;
    int line = 1;
    int directive = 0;
    const auto take = [&](std::size_t size) {
        const std::string_view taken = rest.substr(0, size);
        line += static_cast<int>(std::ranges::count(taken, '\n'));
        rest.remove_prefix(size);
        return taken;
    };
    std::vector<Token> all;
    do {
        Token& token = all.emplace_back();
        while (const std::size_t size = gap_size(rest)) {
            if (rest[0] == '\n') directive = 0;
            token.before += take(size);
        }
        if (directive == 0 && rest.starts_with('#')) directive = line;
        const auto [kind, size] = first_token(rest);
        token.kind = kind;
        token.line = line;
        token.directive = kind == Kind::end ? 0 : directive;
        token.text = take(size);
    } while (all.back().kind != Kind::end);
    return {std::move(label), std::move(all)};
}

int Tokens::closing(int open) const { return find(open + 1, ""); }

int Tokens::find(int first, std::string_view symbols) const {
    int depth = 0;
    for (int at = first; at < size() - 1; ++at) {
        if (depth == 0 && all_[at].is_among(symbols)) return at;
        if (all_[at].is_among("( [ {")) ++depth;
        if (all_[at].is_among(") ] }") && --depth < 0) return at;
    }
    return size() - 1;
}

std::vector<int> Tokens::items(int open) const {
    std::vector<int> starts;
    if ((*this)[open + 1] == ")") return starts;
    for (int at = open; at == open || (*this)[at] == ","; at = find(at + 1, ",")) {
        starts.push_back(at + 1);
    }
    return starts;
}

bool Tokens::has(int first, int end, std::string_view words) const {
    for (int at = first; at < end; ++at) {
        if ((*this)[at].is_among(words)) return true;
    }
    return false;
}

Tokens Tokens::part(int first, int end) const {
    std::vector<Token> some(all_.begin() + first, all_.begin() + std::min(end, size() - 1));
    some.push_back({.line = (*this)[end - 1].line});
    return {label_, std::move(some)};
}

std::string Tokens::render() const {
    std::string whole;
    for (const Token& token : all_) whole.append(token.before).append(token.text);
    return whole;
}

void Tokens::refuse(int at, std::string_view construct) const {
    throw cl::Error(CL_BUILD_PROGRAM_FAILURE, "clBuildProgram",
                    text("{}, line {}: {} is beyond the CUDA C that Frit translates to OpenCL C",
                         label_, (*this)[at].line, construct));
}

}  // namespace frit::cupy
