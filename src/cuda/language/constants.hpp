#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <variant>

#include "cuda/language/tokens.hpp"

namespace frit::cuda {

/// The integer constants and the typedefs that are visible at a place in the source. They give a
/// template's arguments a spelling that means the same in any scope.
class Constants {
public:
    /// Give it each token in order.
    void see(const Tokens& tokens, int at);
    /// For another function, which sees only the file scope.
    Constants outside_functions() const;
    void name_type(const std::string& name, const std::string& type) { bind(name, type); }

    /// These give nothing if a name or an operation in the tokens is not understood.
    std::optional<std::int64_t> value_of(std::span<const Token> expression) const;
    std::optional<std::string> type_of(std::span<const Token> type) const;

private:
    /// A name that is neither a known number nor a known type still hides those of outer scopes.
    using Meaning = std::variant<std::monostate, std::int64_t, std::string>;
    using Scope = std::map<std::string, Meaning>;

    void bind(const std::string& name, Meaning meaning);
    const Meaning* find(const std::string& name) const;
    void see_enumeration(const Tokens& tokens, int open);
    void see_declaration(const Tokens& tokens, int first);

    std::shared_ptr<Scope> file_ = std::make_shared<Scope>();
    std::vector<Scope> blocks_;
};

/// The bytes of a scalar type as `type_of` spells it, or 0 for any other type.
int size_of_scalar(std::string_view type);

}  // namespace frit::cuda
