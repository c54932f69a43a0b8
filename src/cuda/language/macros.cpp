#include "cuda/language/macros.hpp"

#include <optional>
#include <utility>

#include "support/text.hpp"

namespace frit::cuda {
namespace {

using TokenKind = Token::Kind;

// These bound the tokens that macros may produce. A few macros that double each other would
// otherwise fill any memory.
constexpr std::int64_t least_expansion = 1 << 19;
constexpr std::int64_t expansion_per_token = 4;

Token quoted(std::span<const Token> tokens) {
    std::string all = "\"";
    for (const Token& token : tokens) {
        if (&token != tokens.data() && !token.before.empty()) all += ' ';
        for (const char c : token.text) {
            if (c == '"' || c == '\\') all += '\\';
            all += c;
        }
    }
    return {TokenKind::literal, all + '"'};
}

}  // namespace

void Macros::start(std::string label, std::size_t size) {
    label_ = std::move(label);
    budget_ = least_expansion + expansion_per_token * static_cast<std::int64_t>(size);
}

void Macros::define(std::span<const Token> tokens, int line) {
    if (tokens.empty() || !tokens[0].is_word()) fail(label_, line, "`#define` needs a name");
    const Token end;
    const auto token = [&](std::size_t at) -> const Token& {
        return at < tokens.size() ? tokens[at] : end;
    };
    Macro macro{.is_function = token(1) == "(" && token(1).before.empty()};
    std::size_t at = macro.is_function ? 2 : 1;
    for (; macro.is_function && token(at - 1) != ")"; ++at) {
        if (at == 2 && token(at) == ")") continue;
        const std::string name = token(at) == "..." ? "__VA_ARGS__" : token(at).text;
        if (token(at).is_word() && token(at + 1) == "...") ++at;
        macro.is_variadic = token(at++) == "...";
        if (!is_identifier(name) || !token(at).is_among(macro.is_variadic ? ")" : ", )") ||
            !macro.parameters.emplace(name, macro.parameters.size()).second) {
            fail(label_, line, text("cannot read the parameters of `{}`", tokens[0].text));
        }
    }
    macro.body.assign(tokens.begin() + static_cast<std::ptrdiff_t>(at), tokens.end());
    for (Token& each : macro.body) each.before = each.before.empty() ? "" : " ";
    all_[tokens[0].text] = std::make_shared<Macro>(std::move(macro));
}

void Macros::charge(const Token& token, int line) {
    budget_ -= 1 + std::ssize(token.text) / 16 + std::ssize(token.before) / 16;
    if (budget_ < 0) refuse(label_, line, "a macro that expands to so much");
}

void Macros::descend(int line) {
    if (++depth_ > deepest_nesting) refuse(label_, line, "a nesting of more than 256 macros");
}

Macros::Arguments Macros::arguments_of(const Macro& macro, const Token& name, const Source& next) {
    const std::size_t wanted = macro.parameters.size();
    Arguments all(1);
    for (int depth = 0;;) {
        Token token = next();
        if (token.kind == TokenKind::end) {
            fail(label_, name.line, text("the arguments of `{}` do not end", name.text));
        }
        charge(token, name.line);
        if (token == "(" && ++depth > deepest_nesting) {
            refuse(label_, name.line, "a nesting of more than 256 brackets");
        }
        if (token == ")" && --depth < 0) break;
        if (token == "," && depth == 0 && (!macro.is_variadic || all.size() != wanted)) {
            all.emplace_back();
        } else {
            all.back().push_back(std::move(token));
        }
    }
    if (wanted == 0 && all.size() == 1 && all[0].empty()) all.clear();
    if (macro.is_variadic && all.size() + 1 == wanted) all.emplace_back();
    if (all.size() == wanted) return all;
    fail(label_, name.line,
         text("the macro `{}` takes {} arguments and got {}", name.text, wanted, all.size()));
}

void Macros::paste(Token& left, const Token& right, int line) {
    const std::string whole = left.text + right.text;
    charge(left, line);
    const std::vector<Token> found = lex(label_, whole);
    if (found.size() > 2 || !found[0].before.empty()) {
        fail(label_, line, text("`##` gives `{}`, which is not one token", whole));
    }
    left = {found[0].kind, found[0].text, left.before};
}

const std::vector<Token>& Macros::expand_once(const std::vector<Token>& argument, Expansion& known,
                                              int line) {
    if (known) return *known;
    descend(line);
    known = expand(argument);
    --depth_;
    return *known;
}

// An empty argument becomes a token of the kind `end`, so that `##` has something to join.
std::vector<Token> Macros::as_piece(std::vector<Token> argument, bool quotes, int line) {
    if (quotes) argument = {quoted(argument)};
    for (const Token& each : argument) charge(each, line);
    if (argument.empty()) argument.emplace_back();
    return argument;
}

void Macros::add_piece(std::vector<Token>& all, const std::vector<Token>& piece, const Macro& macro,
                       bool joins, int line) {
    // As in `printf(format, ##__VA_ARGS__)`.
    const bool after_comma = joins && all.back() == "," && macro.is_variadic;
    if (after_comma && piece[0].kind == TokenKind::end) all.pop_back();
    if (joins && !after_comma) paste(all.back(), piece[0], line);
    all.insert(all.end(), piece.begin() + (joins && !after_comma ? 1 : 0), piece.end());
}

std::vector<Token> Macros::substitute(const Macro& macro, const Token& name,
                                      const Arguments& given) {
    const std::vector<Token>& body = macro.body;
    const auto is_paste = [&](std::size_t at) { return at < body.size() && body[at] == "##"; };
    std::map<std::size_t, Expansion> expanded;
    std::vector<Token> all;
    for (std::size_t at = 0; at < body.size(); ++at) {
        charge(body[at], name.line);
        if (is_paste(at)) continue;
        const bool joins = is_paste(at - 1) && !all.empty();
        const std::string& gap = body[at].before;
        const bool quotes =
            body[at] == "#" && at + 1 < body.size() && macro.parameters.contains(body[at + 1].text);
        const auto parameter = macro.parameters.find(body[quotes ? ++at : at].text);
        std::vector<Token> piece{body[at]};
        if (parameter != macro.parameters.end()) {
            const std::size_t index = parameter->second;
            const bool as_given = quotes || joins || is_paste(at + 1);
            piece = as_given ? given[index] : expand_once(given[index], expanded[index], name.line);
            piece = as_piece(std::move(piece), quotes, name.line);
        }
        piece[0].before = gap;
        add_piece(all, piece, macro, joins, name.line);
    }
    std::erase_if(all, [](const Token& each) { return each.kind == TokenKind::end; });
    for (Token& each : all) each.line = name.line;
    if (!all.empty()) all[0].before = name.before;
    return all;
}

auto Macros::named_by(const Token& token) const -> std::shared_ptr<Macro> {
    const auto found = token.is_word() && !token.is_final ? all_.find(token.text) : all_.end();
    return found == all_.end() ? nullptr : found->second;
}

std::vector<Token> Macros::expand(const Source& source) {
    std::vector<Token> pending;  // in reverse order
    // The macros that are being expanded, each with the size of `pending` once its own tokens are
    // read.
    std::vector<std::pair<std::shared_ptr<Macro>, std::size_t>> active;
    const Source next = [&] {
        for (; !active.empty() && pending.size() <= active.back().second; --depth_) {
            active.back().first->is_active = false;
            active.pop_back();
        }
        if (pending.empty()) pending.push_back(source());
        Token token = std::move(pending.back());
        pending.pop_back();
        if (const auto macro = named_by(token); macro && macro->is_active) token.is_final = true;
        return token;
    };
    const auto is_called = [&] {
        Token after = next();
        if (after == "(") return true;
        pending.push_back(std::move(after));
        return false;
    };
    std::vector<Token> all;
    for (Token token = next(); token.kind != TokenKind::end; token = next()) {
        if (token == "__LINE__") {
            token = {TokenKind::number, std::to_string(token.line), token.before, token.line};
        }
        std::shared_ptr<Macro> macro = named_by(token);
        if (!macro || (macro->is_function && !is_called())) {
            all.push_back(std::move(token));
            continue;
        }
        const std::vector<Token> result = substitute(
            *macro, token, macro->is_function ? arguments_of(*macro, token, next) : Arguments());
        descend(token.line);
        macro->is_active = true;
        active.emplace_back(std::move(macro), pending.size());
        pending.insert(pending.end(), result.rbegin(), result.rend());
    }
    return all;
}

std::vector<Token> Macros::expand(std::span<const Token> tokens) {
    std::size_t at = 0;
    return expand([&] { return at < tokens.size() ? tokens[at++] : Token(); });
}

}  // namespace frit::cuda
