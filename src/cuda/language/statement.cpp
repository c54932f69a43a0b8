#include "cuda/language/statement.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace frit::cuda {
namespace {

using StatementKind = Statement::Kind;

// Each `else if` is a level too.
constexpr int deepest_statement = 4 * deepest_nesting;

Statement block_from(const Tokens& tokens, int first, int depth);

bool ends_block(const Tokens& tokens, int at) {
    return at >= tokens.size() - 1 || tokens[at].is_among(") ] }");
}

int end_of_simple(const Tokens& tokens, int first) {
    const int last = tokens.find(first, ";");
    return tokens[last] == ";" ? last + 1 : last;
}

Statement statement_at(const Tokens& tokens, int first, int depth) {
    if (depth > deepest_statement) tokens.refuse(first, "a nesting of more than 1024 statements");
    const Token& word = tokens[first];
    if (word == "{") {
        Statement block = block_from(tokens, first + 1, depth);
        block.first = first;
        block.end = tokens.closing(first) + 1;
        return block;
    }
    if (word == "case" || (word.is_word() && tokens[first + 1] == ":")) {
        const int colon = tokens.find(first, ": ;");
        return {StatementKind::label, first, tokens[colon] == ":" ? colon + 1 : colon};
    }
    if (!word.is_among("if switch for while do")) {
        return {StatementKind::simple, first, end_of_simple(tokens, first)};
    }
    Statement whole{word == "if"       ? StatementKind::branch
                    : word == "switch" ? StatementKind::choice
                                       : StatementKind::loop,
                    first, first + 1};
    const auto require = [&](bool holds) {
        if (!holds) tokens.refuse(first, text("this form of `{}`", word.text));
    };
    const auto take_inner = [&] {
        require(!ends_block(tokens, whole.end));
        whole.end = whole.inner.emplace_back(statement_at(tokens, whole.end, depth + 1)).end;
    };
    const auto take_condition = [&] {
        whole.open = whole.end;
        require(tokens[whole.open] == "(");
        whole.end = tokens.closing(whole.open) + 1;
    };
    if (word == "do") {
        take_inner();
        require(tokens[whole.end++] == "while");
        take_condition();
        if (tokens[whole.end] == ";") ++whole.end;
        return whole;
    }
    if (word == "if" && tokens[whole.end] == "const") tokens.refuse(first, "`if constexpr`");
    take_condition();
    if (word == "for") {
        const int start = tokens.find(whole.open + 1, ";");
        require(tokens[start] == ";" && tokens[tokens.find(start + 1, ";")] == ";");
    }
    take_inner();
    if (word == "if" && tokens[whole.end] == "else") {
        ++whole.end;
        take_inner();
    }
    return whole;
}

Statement block_from(const Tokens& tokens, int first, int depth) {
    Statement block{StatementKind::block, first, first};
    while (!ends_block(tokens, block.end)) {
        block.end = block.inner.emplace_back(statement_at(tokens, block.end, depth + 1)).end;
    }
    return block;
}

}  // namespace

Statement Statement::all_from(const Tokens& tokens, int first) {
    return block_from(tokens, first, 0);
}

}  // namespace frit::cuda
