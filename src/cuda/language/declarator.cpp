#include "cuda/language/declarator.hpp"

#include "cuda/language/vocabulary.hpp"

namespace frit::cuda {
namespace {

constexpr int longest_type = 32;

}  // namespace

Declarator Declarator::at(const Tokens& tokens, int first) {
    int at = first;
    while (tokens[at].is_word()) ++at;
    if (at - first > longest_type) tokens.refuse(first, "a type of so many words");
    // As in `float (*rows)[4]`.
    const bool is_wrapped = tokens[at] == "(" && tokens[at + 1] == "*" && tokens[at + 3] == ")" &&
                            tokens[at + 4] == "[";
    Declarator found{.first = at};
    if (is_wrapped) {
        found = {.first = at, .name = at + 2, .end = at + 4, .stars = 1};
    } else if (tokens[at].is_among("* &")) {
        for (; tokens[at].is_among("* & const volatile restrict"); ++at) {
            found.stars += tokens[at] == "*" ? 1 : 0;
            found.is_reference = found.is_reference || tokens[at] == "&";
        }
        found.name = at;
        found.end = tokens[at].is_word() ? at + 1 : at;
    } else {
        found = {.first = at - 1, .name = at - 1, .end = at};
    }
    for (; tokens[found.end] == "["; ++found.brackets) found.end = tokens.closing(found.end) + 1;
    return found;
}

std::vector<Declarator> Declarator::all_at(const Tokens& tokens, int first) {
    std::vector<Declarator> all{at(tokens, first)};
    for (int end = 0; tokens[end = tokens.find(all.back().end, ", ;")] == ",";) {
        all.push_back(at(tokens, end + 1));
    }
    return all;
}

std::string scalar_type(const Tokens& tokens, int first, int end) {
    std::string type;
    bool is_unsigned = false;
    for (int at = first; at < end; ++at) {
        const Token& word = tokens[at];
        if (word.text.empty() || word.is_among("const volatile signed")) continue;
        if (!is_scalar_type(word.text)) return "";
        is_unsigned = is_unsigned || word == "unsigned";
        if (word != "unsigned" && (word != "int" || type.empty())) type = word.text;
    }
    return is_unsigned ? "u" + (type.empty() ? "int" : type) : type;
}

}  // namespace frit::cuda
