#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace frit::cupy {

struct Token {
    enum class Kind : std::uint8_t { end, word, number, literal, symbol };

    bool is_word() const { return kind == Kind::word; }
    bool operator==(std::string_view other) const { return text == other; }
    /// `words` are separated by blanks.
    bool is_among(std::string_view words) const;

    Kind kind = Kind::end;
    std::string text;
    std::string before;  ///< blanks and comments, so that lines stay where they are
    int line = 0;
    int directive = 0;  ///< the line on which its directive starts, if it is in one
};

/// Whether `word` is one of `words`, which are separated by blanks.
bool is_among(std::string_view word, std::string_view words);

/// A piece of a user's C. The last token is the end.
class Tokens {
public:
    Tokens(std::string label, std::vector<Token> all)
        : label_(std::move(label)), all_(std::move(all)) {}
    /// `label` names the piece in errors.
    static Tokens of(std::string label, std::string_view source);

    const std::string& label() const { return label_; }
    int size() const { return static_cast<int>(all_.size()); }
    /// Any place outside gives the end.
    const Token& operator[](int at) const {
        return at >= 0 && at < size() ? all_[at] : all_.back();
    }
    Token& operator[](int at) { return at >= 0 && at < size() ? all_[at] : all_.back(); }

    /// The partner of the bracket at `open`, or the end.
    int closing(int open) const;
    /// The first of `symbols` from `first` on and outside brackets, or else a bracket that closes.
    int find(int first, std::string_view symbols) const;
    /// Where each item between these parentheses starts.
    std::vector<int> items(int open) const;
    bool has(int first, int end, std::string_view words) const;

    Tokens part(int first, int end) const;
    std::string render() const;

    /// Throws the error of a failed build.
    [[noreturn]] void refuse(int at, std::string_view construct) const;

private:
    std::string label_;
    std::vector<Token> all_;
};

}  // namespace frit::cupy
