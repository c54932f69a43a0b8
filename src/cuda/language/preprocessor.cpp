#include "cuda/language/preprocessor.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "cuda/language/condition.hpp"
#include "cuda/language/vocabulary.hpp"
#include "support/text.hpp"

namespace frit::cuda {
namespace {

using TokenKind = Token::Kind;
using Words = std::span<const Token>;

// 600 is the first architecture with all the atomic functions that there are translations for.
constexpr std::string_view predefined = R"(
#define __CUDA_ARCH__ 600
#define __CUDACC__ 1
#define __CUDACC_RTC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#define __cplusplus 201703L
#define __FILE__ "code"
#define _Pragma(words)
#ifdef NDEBUG
#define assert(c) ((void)0)
#else
#define assert(c) \
    ((void)((c) || (printf("line %d: the assertion `%s` failed\n", __LINE__, #c), \
                    __assert_fail(__LINE__))))
#endif
)";

std::string spelled(Words words) {
    std::string all;
    for (const Token& word : words) {
        all += (all.empty() || word.before.empty() ? "" : " ") + word.text;
    }
    return all;
}

/// Returns the tokens of the active `#if` branches, and carries out the directives between them.
class Reader {
public:
    Reader(const std::string& label, std::vector<Token> tokens, Macros& macros)
        : label_(label), tokens_(std::move(tokens)), macros_(macros) {}

    Token next();

private:
    struct Choice {
        int line;
        bool is_decided;  ///< whether no later branch can be live
        bool is_live = false;
        bool has_else = false;
    };

    bool is_live() const { return choices_.empty() || choices_.back().is_live; }
    bool is_true(const Token& name, Words words);
    void branch(const Token& name, Words words);
    void pragma(Words words);
    void obey(const Token& name, Words words);

    const std::string& label_;
    std::vector<Token> tokens_;
    Macros& macros_;
    std::size_t at_ = 0;
    std::vector<Choice> choices_;
    int unroll_ = -1;
};

bool Reader::is_true(const Token& name, Words words) {
    if (name == "else") return true;
    if (name.is_among("ifdef ifndef")) {
        if (words.empty()) fail(label_, name.line, text("`#{}` needs a name", name.text));
        return macros_.has(words[0].text) == (name == "ifdef");
    }
    std::vector<Token> plain;
    for (std::size_t at = 0; at < words.size(); ++at) {
        plain.push_back(words[at]);
        if (words[at] != "defined" || at + 1 == words.size()) continue;
        const bool is_wrapped = at + 3 < words.size() && words[at + 1] == "(";
        plain.back() = {TokenKind::number,
                        macros_.has(words[at + (is_wrapped ? 2 : 1)].text) ? "1" : "0"};
        at += is_wrapped ? 3 : 1;
    }
    plain = macros_.expand(plain);
    if (std::ranges::count(plain, "defined", &Token::text) > 0) {
        refuse(label_, name.line, "`defined` in a macro, or without a name,");
    }
    return holds(label_, name.line, plain);
}

void Reader::branch(const Token& name, Words words) {
    if (name.text.starts_with("if")) choices_.push_back({name.line, !is_live()});
    if (choices_.empty() || (choices_.back().has_else && name != "endif")) {
        fail(label_, name.line, text("`#{}` has no `#if`", name.text));
    }
    if (name == "endif") return choices_.pop_back();
    Choice& choice = choices_.back();
    choice.is_live = !choice.is_decided && is_true(name, words);
    choice.is_decided = choice.is_decided || choice.is_live;
    choice.has_else = name == "else";
}

void Reader::pragma(Words words) {
    if (words[0].is_among("pack push_macro pop_macro")) {
        refuse(label_, words[0].line, text("`#pragma {}`", words[0].text));
    }
    if (words[0] != "unroll") return;
    const std::string count = spelled(macros_.expand(words.subspan(1)));
    unroll_ = count.empty() ? 0 : -1;
    std::from_chars(count.data(), count.data() + count.size(), unroll_);
}

void Reader::obey(const Token& name, Words words) {
    if (name.is_among("if ifdef ifndef elif else endif")) return branch(name, words);
    if (!is_live() || name.is_among("line warning") || name.kind == TokenKind::number) return;
    if (name == "define") return macros_.define(words, name.line);
    if (name == "undef" && !words.empty()) return macros_.undefine(words[0].text);
    if (name == "pragma" && !words.empty()) return pragma(words);
    const std::string rest = spelled(words);
    if (name == "error") fail(label_, name.line, "#error " + rest);
    if (name != "include" || rest.size() < 2 ||
        !is_built_in_header(rest.substr(1, rest.size() - 2))) {
        refuse(label_, name.line, text("`#{} {}`", name.text, rest));
    }
}

Token Reader::next() {
    while (tokens_[at_].kind != TokenKind::end) {
        const std::size_t first = at_++;
        Token& token = tokens_[first];
        if (token.directive == 0 && is_live()) {
            const int unroll = std::exchange(unroll_, -1);
            if (token.is_among("for while do")) token.unroll = unroll;
            return std::move(token);
        }
        while (token.directive != 0 && tokens_[at_].directive == token.directive) ++at_;
        if (at_ > first + 1) obey(tokens_[first + 1], {&tokens_[first + 2], at_ - first - 2});
    }
    if (!choices_.empty()) fail(label_, choices_.back().line, "`#if` has no `#endif`");
    return tokens_[at_];
}

bool would_merge(const Token& left, const Token& right) {
    const auto is_operator = [](const Token& token) {
        return token.kind == TokenKind::symbol && !token.is_among("( ) [ ] { } , ;");
    };
    return (is_operator(left) && is_operator(right)) ||
           (left.kind != TokenKind::symbol && right.kind != TokenKind::symbol);
}

// Replaces comments and blanks by just enough to keep tokens apart, on their lines and indented.
void lay_out(std::vector<Token>& tokens) {
    int line = 1;
    for (Token& token : tokens) {
        std::string gap;
        if (token.line > line) {
            gap.assign(token.line - line, '\n');
            gap.append(token.before.size() - (token.before.find_last_not_of(" \t") + 1), ' ');
        } else if (!token.before.empty() ||
                   (&token != tokens.data() && would_merge((&token)[-1], token))) {
            gap = " ";
        }
        token.before = std::move(gap);
        token.line = line = std::max(line, token.line);
        token.directive = 0;
    }
}

// The directive for an option, such as "#define N 4" for "-DN=4". It is empty for other options
// than `-D` and `-U`.
std::string directive_for(std::string option) {
    for (const auto& [in_full, in_short] :
         {std::pair("--define-macro", "-D"), std::pair("--undefine-macro", "-U")}) {
        if (!option.starts_with(in_full)) continue;
        option.replace(0, std::string_view(in_full).size() + 1, in_short);
    }
    std::ranges::replace_if(option, [](char c) { return c == '\n' || c == '\r'; }, ' ');
    if (option.starts_with("-U")) return "#undef " + option.substr(2);
    if (!option.starts_with("-D")) return "";
    const std::size_t sign = option.find('=');
    if (sign == std::string::npos) return text("#define {} 1", option.substr(2));
    return text("#define {} {}", option.substr(2, sign - 2), option.substr(sign + 1));
}

// One string may hold several, as in "-DA=1 -DB=2", and two may hold one, as in "-D", "A".
std::vector<std::string> separated(const std::vector<std::string>& options) {
    std::vector<std::string> all;
    const auto starts_option = [](std::string_view rest) {
        return is_among(rest.substr(0, 2), "-D -U -I -O --") || rest.starts_with("-std") ||
               rest.starts_with("-cl-");
    };
    for (const std::string& option : options) {
        if (all.empty() || !is_among(all.back(), "-D -U --define-macro --undefine-macro")) {
            all.emplace_back();
        } else {
            all.back() += ' ';
        }
        for (std::string_view rest = trim(option); !rest.empty(); rest.remove_prefix(1)) {
            if (rest[0] == ' ' && starts_option(rest.substr(1))) {
                all.emplace_back();
            } else {
                all.back() += rest[0];
            }
        }
    }
    return all;
}

}  // namespace

Preprocessor::Preprocessor(const std::vector<std::string>& options) {
    const auto take_options = [&] {
        for (const std::string& option : separated(options)) run("options", directive_for(option));
    };
    take_options();  // `predefined` tests NDEBUG
    run("predefined", predefined);
    take_options();
}

Tokens Preprocessor::run(const std::string& label, std::string_view source) {
    std::vector<Token> all = lex(label, source);
    const int last_line = all.back().line;
    macros_.start(label, all.size());
    Reader reader(label, std::move(all), macros_);
    all = macros_.expand([&] { return reader.next(); });
    all.push_back({.line = last_line});
    lay_out(all);
    return {label, std::move(all)};
}

}  // namespace frit::cuda
