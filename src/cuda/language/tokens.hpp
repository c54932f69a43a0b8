#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ctext/scanner.hpp"

namespace frit::cuda {

inline constexpr int deepest_nesting = 256;  ///< of brackets, and of macros

struct Token {
    using Kind = ctext::TokenKind;

    bool is_word() const { return kind == Kind::word; }
    bool operator==(std::string_view other) const { return text == other; }
    /// `words` are separated by blanks.
    bool is_among(std::string_view words) const;

    Kind kind = Kind::end;
    std::string text;
    std::string before;  ///< blanks and comments, so that lines stay where they are
    int line = 0;
    int directive = 0;  ///< the line on which its directive starts, if it is in one
    /// For a loop after `#pragma unroll`, this is the count, or 0 if none was given.
    int unroll = -1;
    /// Whether the token names a macro that it came from, and so must not be expanded.
    bool is_final = false;
};

bool is_identifier(std::string_view name);

/// Splits `source` into tokens that the translator can rewrite. The last is an `end`. `label` names
/// the source in errors.
std::vector<Token> lex(const std::string& label, std::string_view source);

/// These throw the error of a failed build.
[[noreturn]] void fail(const std::string& label, int line, std::string_view message);
[[noreturn]] void refuse(const std::string& label, int line, std::string_view construct);

/// A piece of a user's C, after the preprocessor. The last token is the end.
class Tokens {
public:
    /// Throws unless all brackets are paired. The pairs stay the same when tokens are rewritten.
    Tokens(std::string label, std::vector<Token> all);

    const std::string& label() const { return label_; }
    int size() const { return static_cast<int>(all_.size()); }
    /// Any place out of range gives the `end` token.
    const Token& operator[](int at) const {
        return at >= 0 && at < size() ? all_[at] : all_.back();
    }
    Token& operator[](int at) { return at >= 0 && at < size() ? all_[at] : all_.back(); }

    /// The partner of the bracket that opens at `open`, or the end.
    int closing(int open) const;
    /// The first of `symbols` from `first` on and outside brackets, or else a bracket that closes.
    int find(int first, std::string_view symbols) const;
    /// Where each item between these brackets starts.
    std::vector<int> items(int open) const;
    bool has(int first, int end, std::string_view words) const;

    /// Blanks out the tokens in that range that are among `words`. All tokens keep their places.
    void erase(int first, int end, std::string_view words);
    /// Copies the tokens in that range, without an `end`.
    std::vector<Token> range(int first, int end) const;
    Tokens part(int first, int end) const;
    std::string render() const;

    [[noreturn]] void refuse(int at, std::string_view construct) const;

private:
    std::string label_;
    std::vector<Token> all_;
    std::vector<int> partners_;
    /// Malformed source can make searches repeat quadratically, so their steps are counted and
    /// bounded.
    mutable std::int64_t searched_ = 0;
};

/// Whether the `&` or `*` at that place is a unary operator.
bool is_unary(const Tokens& tokens, int at);

/// Whether what stands from `first` to `last` is assigned to, stepped, or has its address taken.
bool may_change(const Tokens& tokens, int first, int last);

}  // namespace frit::cuda
