#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The one tokenizer, for OpenCL C and CUDA C. It accepts any bytes, and leaves errors to its
// callers.
namespace frit::ctext {

enum class TokenKind : std::uint8_t { end, word, number, literal, symbol };

/// A token of C's preprocessor. Its views point into the source.
struct Token {
    bool is_word() const { return kind == TokenKind::word; }
    bool operator==(std::string_view other) const { return text == other; }

    TokenKind kind = TokenKind::end;
    std::string_view text;
    std::string_view before;  ///< the blanks and comments since the last token
    int line = 0;
    int directive = 0;  ///< the line on which its directive starts; 0 outside one
};

/// Reads one token at a time. A backslash at the end of a line continues a directive or a comment,
/// but separates tokens.
class Scanner {
public:
    explicit Scanner(std::string_view source) : rest_(source) {}

    /// After the last token, every call returns one of the kind `end`.
    Token next();

private:
    std::string_view take(std::size_t size);

    std::string_view rest_;
    int line_ = 1;
    int directive_ = 0;
    bool is_first_ = true;
};

/// All tokens of `source`, without the `end`.
std::vector<Token> tokenize(std::string_view source);

/// A line that starts with `#` and a word.
struct Directive {
    std::string_view name;      ///< such as "include"
    std::string_view operands;  ///< the rest, as it is written
};

std::vector<Directive> directives_of(std::string_view source);

/// The source as the preprocessor sees it: continued lines are joined, and each comment is a blank.
std::string without_comments(std::string_view source);

/// Whether `c` is an ASCII letter, a digit or an underscore.
bool is_in_name(char c);

}  // namespace frit::ctext
