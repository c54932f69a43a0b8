#include "cuda/language/constants.hpp"

#include <algorithm>

#include "cuda/language/condition.hpp"
#include "cuda/language/declarator.hpp"
#include "cuda/language/vocabulary.hpp"
#include "support/text.hpp"

namespace frit::cuda {
namespace {

constexpr std::string_view specifiers = "typedef static const constexpr __device__ __constant__";
constexpr std::size_t longest_spelling = 1024;

}  // namespace

int size_of_scalar(std::string_view type) {
    if (type.starts_with("unsigned ")) type.remove_prefix(9);
    if (is_among(type, "bool char")) return 1;
    if (type == "short") return 2;
    if (is_among(type, "int float")) return 4;
    return is_among(type, "long double") ? 8 : 0;
}

Constants Constants::outside_functions() const {
    Constants outer;
    outer.file_ = file_;
    return outer;
}

void Constants::bind(const std::string& name, Meaning meaning) {
    (blocks_.empty() ? *file_ : blocks_.back())[name] = std::move(meaning);
}

const Constants::Meaning* Constants::find(const std::string& name) const {
    const auto block = std::find_if(blocks_.rbegin(), blocks_.rend(),
                                    [&](const Scope& each) { return each.contains(name); });
    const Scope& scope = block == blocks_.rend() ? *file_ : *block;
    const auto found = scope.find(name);
    return found == scope.end() ? nullptr : &found->second;
}

void Constants::see(const Tokens& tokens, int at) {
    const Token& token = tokens[at];
    if (token == "{") blocks_.emplace_back();
    if (token == "}" && !blocks_.empty()) blocks_.pop_back();
    if (token.is_among("struct union enum")) {
        const int open = tokens[at + 1] == "{" ? at + 1 : at + 2;
        if (open == at + 2 && tokens[open] == "{" && !blocks_.empty())
            bind(tokens[at + 1].text, {});
        if (token == "enum" && tokens[open] == "{") see_enumeration(tokens, open);
    }
    if (token.is_word() && (at == 0 || tokens[at - 1].is_among("; { } :")))
        see_declaration(tokens, at);
}

void Constants::see_enumeration(const Tokens& tokens, int open) {
    constexpr std::int64_t unknown = INT64_MAX;
    std::int64_t next = 0;
    for (const int at : tokens.items(open)) {
        if (tokens[at + 1] == "=")
            next = value_of(tokens.range(at + 2, tokens.find(at, ","))).value_or(unknown);
        bind(tokens[at].text, next == unknown ? Meaning() : Meaning(next++));
    }
}

void Constants::see_declaration(const Tokens& tokens, int first) {
    int words = first;
    while (tokens[words].is_word()) ++words;
    const bool is_typedef = tokens.has(first, words, "typedef");
    if (!is_typedef && !tokens.has(first, words, "const constexpr")) return;
    if (tokens[words] == "{" && tokens.has(first, words, "struct union enum")) {
        if (!blocks_.empty()) bind(tokens[tokens.closing(words) + 1].text, {});
        return;
    }
    const std::vector<Declarator> all = Declarator::all_at(tokens, first);
    if (all.empty() || all[0].first <= first) return;
    std::vector<Token> spelled = tokens.range(first, all[0].first);
    std::erase_if(spelled, [](const Token& each) { return each.is_among(specifiers); });
    const std::string type = type_of(spelled).value_or("");
    for (const Declarator& each : all) {
        Meaning meaning;
        if (is_typedef && !each.is_pointer() && size_of_scalar(type) > 0) {
            meaning = type;
        } else if (is_typedef && blocks_.empty()) {
            continue;  // its own name serves
        } else if (!is_typedef && tokens[each.end] == "=" && !is_among(type, "float double")) {
            const auto value = value_of(tokens.range(each.end + 1, tokens.find(each.end, ", ;")));
            if (value) meaning = type == "bool" ? static_cast<std::int64_t>(*value != 0) : *value;
        }
        bind(tokens[each.name].text, std::move(meaning));
    }
}

std::optional<std::int64_t> Constants::value_of(std::span<const Token> expression) const {
    std::string spelled;
    for (auto at = expression.begin(); at != expression.end(); ++at) {
        if (*at == "sizeof" && expression.end() - at > 3 && at[1] == "(") {
            const auto close = std::ranges::find(at, expression.end(), ")", &Token::text);
            const int size = size_of_scalar(type_of({at + 2, close}).value_or(""));
            if (size == 0 || close == expression.end()) return std::nullopt;
            spelled += text("{}u ", size);
            at = close;
        } else if (at->is_word() && !at->is_among("true false")) {
            const auto* value = std::get_if<std::int64_t>(find(at->text));
            if (!value && *at != "warpSize") return std::nullopt;
            spelled += text("({}) ", value ? *value : 32);
        } else {
            spelled += at->text + " ";
        }
    }
    return integer_value(spelled);
}

std::optional<std::string> Constants::type_of(std::span<const Token> type) const {
    std::string spelled;
    for (const Token& token : type) {
        const Meaning* meaning = find(token.text);
        const auto* named = std::get_if<std::string>(meaning);
        if ((meaning && !named) || !(token.is_word() || token == "*")) return std::nullopt;
        spelled += (named ? *named : token.text) + " ";
        if (spelled.size() > longest_spelling) return std::nullopt;
    }
    const Tokens words("", lex("", spelled));
    const std::string scalar = opencl_word(scalar_type(words, 0, words.size() - 1));
    if (scalar.empty()) return std::string(trim(spelled));
    return scalar.starts_with('u') ? "unsigned " + scalar.substr(1) : scalar;
}

}  // namespace frit::cuda
