#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cuda/language/tokens.hpp"

namespace frit::cuda {

/// The macros of one program.
class Macros {
public:
    /// Returns the next token. After the last one, every call returns an `end`.
    using Source = std::function<Token()>;

    /// Call this before each piece of source. `label` names the piece in errors, and its `size` in
    /// tokens bounds the work of expanding it.
    void start(std::string label, std::size_t size);

    /// Defines a macro from the tokens that follow `#define`.
    void define(std::span<const Token> tokens, int line);
    void undefine(const std::string& name) { all_.erase(name); }
    bool has(const std::string& name) const { return all_.contains(name); }

    /// These expand all macros. Their results have no `end` token.
    std::vector<Token> expand(const Source& source);
    std::vector<Token> expand(std::span<const Token> tokens);

private:
    struct Macro {
        std::map<std::string, std::size_t> parameters;
        std::vector<Token> body;
        bool is_function = false;
        bool is_variadic = false;
        bool is_active = false;
    };
    using Expansion = std::optional<std::vector<Token>>;
    using Arguments = std::vector<std::vector<Token>>;

    Arguments arguments_of(const Macro& macro, const Token& name, const Source& next);
    std::vector<Token> substitute(const Macro& macro, const Token& name, const Arguments& given);
    const std::vector<Token>& expand_once(const std::vector<Token>& argument, Expansion& known,
                                          int line);
    std::vector<Token> as_piece(std::vector<Token> argument, bool quotes, int line);
    void add_piece(std::vector<Token>& all, const std::vector<Token>& piece, const Macro& macro,
                   bool joins, int line);
    std::shared_ptr<Macro> named_by(const Token& token) const;
    void paste(Token& left, const Token& right, int line);
    void charge(const Token& token, int line);
    void descend(int line);

    std::map<std::string, std::shared_ptr<Macro>> all_;
    std::string label_;
    std::int64_t budget_ = 0;
    int depth_ = 0;
};

}  // namespace frit::cuda
