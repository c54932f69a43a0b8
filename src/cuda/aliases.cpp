#include "cuda/aliases.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace frit::cuda {
namespace {

using TokenKind = Token::Kind;

constexpr std::size_t longest_alias = 12;

void append(std::vector<Token>& all, const std::vector<std::string>& words, const Token& instead) {
    for (const std::string& word : words) {
        all.push_back({word == "*" ? TokenKind::symbol : TokenKind::word, word,
                       &word == words.data() ? instead.before : " ", instead.line});
    }
}

// The places of the commas in a declaration such as `Pointer a, b = c, d[2];`, whose first name is
// at `name`.
std::vector<int> commas_after(const Tokens& source, int name) {
    std::vector<int> all;
    if (!source[name].is_word() || !source[name + 1].is_among("= , [")) return all;
    for (int at = source.find(name, ", ;"); source[at] == ","; at = source.find(at + 1, ", ;")) {
        if (!source[at + 1].is_word() || !source[at + 2].is_among("= , ; [")) break;
        all.push_back(at);
    }
    return all;
}

// A `const` or `volatile` before the alias qualifies the pointer itself, so it moves behind the
// type.
void take_qualifiers(std::vector<Token>& all, std::vector<std::string>& type, Token& token) {
    for (; !all.empty() && all.back().is_among("const volatile"); all.pop_back()) {
        type.push_back(all.back().text);
        token.before.insert(0, all.back().before);
    }
}

bool starts_parameter(const Tokens& source, int at) {
    return source[at - 1].is_among("( , const volatile") &&
           (source[at + 1].is_word() || source[at + 1].is_among("* &"));
}

// The place of the `;` of a typedef that starts at `at`, or else 0.
int end_of_typedef(const Tokens& source, int at) {
    const int end = source[at] == "typedef" ? source.find(at, ";") : 0;
    return end > 0 && source[end] == ";" ? end : 0;
}

}  // namespace

void Aliases::add(const std::string& name, const std::string& type) { plain_[name] = {type}; }

// Records the typedef from `first` to `end`. Returns whether it names a pointer type.
bool Aliases::define(const Tokens& source, int first, int end, bool at_file_scope) {
    Type type;
    for (int at = first + 1; at < end - 1; ++at) {
        const std::string& word = source[at].text;
        if (!source[at].is_word() && word != "*") return false;
        const auto& known = pointers_.contains(word) || !at_file_scope ? pointers_ : plain_;
        const bool is_known = known.contains(word) && !source[at - 1].is_among("struct union enum");
        for (const std::string& each : is_known ? known.at(word) : Type{word}) type.push_back(each);
        if (type.size() > longest_alias) source.refuse(first, "a type of so many words");
    }
    const Token& name = source[end - 1];
    if (type.empty() || !name.is_word()) return false;
    const bool is_pointer = std::ranges::count(type, "*") > 0;
    if (!is_pointer && at_file_scope) plain_[name.text] = type;
    if (is_pointer && pointers_.try_emplace(name.text, type).first->second != type) {
        source.refuse(first, text("a second meaning of `{}`", name.text));
    }
    return is_pointer;
}

Tokens Aliases::write_out(const Tokens& source, bool at_file_scope) {
    std::vector<Token> all;
    std::map<int, Type> stars_after;
    std::string gap;
    int braces = at_file_scope ? 0 : 1;
    for (int at = 0; at < source.size(); ++at) {
        Token token = source[at];
        token.before.insert(0, gap);
        gap.clear();
        braces += static_cast<int>(token == "{") - static_cast<int>(token == "}");
        if (const int end = end_of_typedef(source, at);
            end > 0 && define(source, at, end, braces == 0)) {
            for (gap = token.before; at < end;) gap += source[++at].before;
            continue;
        }
        const bool is_type = token.is_word() && !source[at - 1].is_among(". -> struct union enum");
        if (is_type && pointers_.contains(token.text)) {
            Type type = pointers_[token.text];
            take_qualifiers(all, type, token);
            append(all, type, token);
            for (const int comma : commas_after(source, at + 1)) {
                stars_after[comma] = {std::ranges::find(type, "*"), type.end()};
            }
        } else if (is_type && braces == 0 && starts_parameter(source, at) &&
                   plain_.contains(token.text)) {
            append(all, plain_[token.text], token);
        } else {
            all.push_back(token);
        }
        if (stars_after.contains(at)) {
            append(all, stars_after[at], {.line = token.line});
            gap = " ";
        }
    }
    return {source.label(), std::move(all)};
}

}  // namespace frit::cuda
