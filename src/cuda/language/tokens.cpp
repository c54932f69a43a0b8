#include "cuda/language/tokens.hpp"

#include <algorithm>

#include "ctext/lines.hpp"
#include "frit/cl/error.hpp"
#include "support/text.hpp"

namespace frit::cuda {
namespace {

using TokenKind = Token::Kind;

constexpr std::size_t longest_word = 1024;
constexpr std::int64_t searches_per_token = 64;

constexpr std::pair<std::string_view, std::string_view> operator_words[] = {
    {"and", "&&"},   {"or", "||"},     {"not", "!"},     {"xor", "^"},
    {"bitand", "&"}, {"bitor", "|"},   {"compl", "~"},   {"not_eq", "!="},
    {"or_eq", "|="}, {"and_eq", "&="}, {"xor_eq", "^="},
};

void spell_as_symbol(Token& token) {
    for (const auto& [word, symbol] : operator_words) {
        if (token != word) continue;
        token.kind = TokenKind::symbol;
        token.text = symbol;
    }
}

}  // namespace

bool Token::is_among(std::string_view words) const { return frit::is_among(text, words); }

bool is_identifier(std::string_view name) {
    const ctext::Token first = ctext::Scanner(name).next();
    return first.is_word() && first == name && name.size() <= longest_word;
}

void fail(const std::string& label, int line, std::string_view message) {
    throw cl::Error(CL_BUILD_PROGRAM_FAILURE, "clBuildProgram",
                    text("{}, line {}: {}", label, line, message));
}

void refuse(const std::string& label, int line, std::string_view construct) {
    fail(label, line, text("{} is beyond the CUDA C that Frit translates to OpenCL C", construct));
}

std::vector<Token> lex(const std::string& label, std::string_view source) {
    if (source.size() > ctext::most_source_bytes) {
        refuse(label, 1, text("a source of more than {}", bytes_text(ctext::most_source_bytes)));
    }
    const std::string clean = ctext::clean_source(source);
    ctext::Scanner scanner(clean);
    std::vector<Token> all;
    int depth = 0;
    bool is_message = false;  // the text of an `#error` stays as it is written
    do {
        const auto [kind, spelling, before, line, directive] = scanner.next();
        if (kind == TokenKind::word && spelling.size() > longest_word) {
            refuse(label, line, text("a name of more than {} letters", longest_word));
        }
        const bool starts_line = all.empty() || all.back().directive != directive;
        Token& token = all.emplace_back(
            Token{kind, std::string(spelling), std::string(before), line, directive});
        is_message = directive != 0 && !starts_line &&
                     (is_message || (token == "error" && (&token)[-1] == "#"));
        if (!is_message) spell_as_symbol(token);
        // This only refuses a long run of brackets early. `Tokens` checks the real depth, since two
        // branches of an `#if` may open the same bracket.
        depth = token.is_among("( [ {") ? depth + 1 : 0;
        if (depth > deepest_nesting) refuse(label, line, "a nesting of more than 256 brackets");
    } while (all.back().kind != TokenKind::end);
    return all;
}

Tokens::Tokens(std::string label, std::vector<Token> all)
    : label_(std::move(label)), all_(std::move(all)), partners_(all_.size(), -1) {
    std::vector<int> open;
    const auto lone = [&](int at) {
        fail(label_, all_[at].line, text("`{}` has no partner", all_[at].text));
    };
    for (int at = 0; at < size(); ++at) {
        if (all_[at].kind != TokenKind::symbol) continue;
        if (all_[at].is_among("( [ {")) open.push_back(at);
        if (std::ssize(open) > deepest_nesting) refuse(at, "a nesting of more than 256 brackets");
        if (!all_[at].is_among(") ] }")) continue;
        if (open.empty() || !is_among(all_[open.back()].text + all_[at].text, "() [] {}")) lone(at);
        partners_[open.back()] = at;
        partners_[at] = open.back();
        open.pop_back();
    }
    if (!open.empty()) lone(open.back());
}

int Tokens::closing(int open) const {
    return open >= 0 && open < size() && partners_[open] > open ? partners_[open] : size() - 1;
}

int Tokens::find(int first, std::string_view symbols) const {
    for (int at = std::max(first, 0); at < size() - 1; at = std::max(at, partners_[at]) + 1) {
        if (++searched_ > searches_per_token * size()) refuse(first, "a statement of this form");
        if (all_[at].is_among(symbols) || (partners_[at] >= 0 && partners_[at] < at)) return at;
    }
    return size() - 1;
}

std::vector<int> Tokens::items(int open) const {
    std::vector<int> starts;
    for (int at = open, end = closing(open); at + 1 < end; at = find(at + 1, ",")) {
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

void Tokens::erase(int first, int end, std::string_view words) {
    for (int at = first; at < end; ++at) {
        if ((*this)[at].is_among(words)) (*this)[at].text.clear();
    }
}

std::vector<Token> Tokens::range(int first, int end) const {
    end = std::min(end, size() - 1);
    return {all_.begin() + std::min(first, end), all_.begin() + end};
}

Tokens Tokens::part(int first, int end) const {
    std::vector<Token> some = range(first, end);
    some.push_back({.line = (*this)[end - 1].line});
    return {label_, std::move(some)};
}

std::string Tokens::render() const {
    std::string whole;
    for (const Token& token : all_) {
        whole += token.before;
        if (token.unroll >= 0) {
            whole += text("\n#pragma unroll {}\n#line {}\n",
                          token.unroll > 0 ? std::to_string(token.unroll) : "", token.line);
        }
        whole += token.text;
    }
    return whole;
}

void Tokens::refuse(int at, std::string_view construct) const {
    cuda::refuse(label_, (*this)[at].line, construct);
}

// After a `)`, the operator is unary only if that ends a cast to a pointer.
bool is_unary(const Tokens& tokens, int at) {
    const Token& before = tokens[at - 1];
    if (before == ")") return tokens[at - 2] == "*";
    return at == 0 || before == "return" || (before.kind == TokenKind::symbol && before != "]");
}

bool may_change(const Tokens& tokens, int first, int last) {
    while (tokens[first - 1] == "(" && tokens[last + 1] == ")" &&
           !tokens[first - 2].is_among("if while switch")) {
        --first;
        ++last;
    }
    // Any `)` could end a cast.
    const bool is_address =
        tokens[first - 1] == "&" && (is_unary(tokens, first - 1) || tokens[first - 2] == ")");
    return is_address || tokens[first - 1].is_among("++ --") ||
           tokens[last + 1].is_among("= += -= *= /= %= &= |= ^= <<= >>= ++ --");
}

}  // namespace frit::cuda
