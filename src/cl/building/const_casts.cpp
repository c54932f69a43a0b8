#include "cl/building/const_casts.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "ctext/scanner.hpp"
#include "support/text.hpp"

namespace frit::cl {
namespace {

/// The tokens of one function, with what precedes it at file scope.
class FunctionText {
public:
    explicit FunctionText(std::span<const ctext::Token> tokens)
        : tokens_(tokens), partners_(tokens.size(), size()) {
        std::vector<int> open;
        for (int at = 0; at < size(); ++at) {
            if (is(at, "( [")) open.push_back(at);
            if (!is(at, ") ]") || open.empty()) continue;
            partners_[open.back()] = at;
            open.pop_back();
        }
    }

    /// Empty if the function is not a kernel.
    std::string_view kernel_name() const;
    /// The pointers to `const` global memory that are declared before `end`.
    std::set<std::string_view> const_pointers(int end) const;
    /// Those of the whole function that are turned into writable pointers.
    std::set<std::string_view> losing_const() const;
    int body() const {
        return static_cast<int>(std::ranges::find(tokens_, "{", &ctext::Token::text) -
                                tokens_.begin());
    }

private:
    /// The type that stands before a `*`.
    struct Type {
        int first;
        bool is_global = false;
        bool is_const = false;
    };

    int size() const { return static_cast<int>(tokens_.size()); }
    std::string_view token(int at) const { return at >= 0 && at < size() ? tokens_[at].text : ""; }
    bool is(int at, std::string_view any) const { return is_among(token(at), any); }
    bool is_word(int at) const { return at >= 0 && at < size() && tokens_[at].is_word(); }
    int after(int at) const { return is(at, "( [") ? partners_[at] + 1 : at + 1; }

    Type type_before(int star) const;
    int name_after(int star) const;
    bool is_only_read(int open, int operand) const;

    std::span<const ctext::Token> tokens_;
    std::vector<int> partners_;
};

std::string_view FunctionText::kernel_name() const {
    std::string_view name;
    bool is_kernel = false;
    for (int at = 0, end = body(); at < end; at = after(at)) {
        is_kernel = is(at, "kernel __kernel") || (is_kernel && token(at) != ";");
        if (token(at + 1) == "(" && token(at) != "__attribute__") name = token(at);
    }
    return is_kernel ? name : "";
}

auto FunctionText::type_before(int star) const -> Type {
    Type type{star};
    while (is_word(type.first - 1)) {
        --type.first;
        type.is_global = type.is_global || is(type.first, "global __global");
        type.is_const = type.is_const || token(type.first) == "const";
    }
    return type;
}

int FunctionText::name_after(int star) const {
    int at = star + 1;
    while (is(at, "const restrict __restrict __restrict__")) ++at;
    return at;
}

std::set<std::string_view> FunctionText::const_pointers(int end) const {
    std::set<std::string_view> names;
    for (int at = 0; at < end; ++at) {
        if (!is(at, "* [")) continue;
        const Type type = type_before(at);
        const int name = token(at) == "*" ? name_after(at) : at - 1;
        if (type.is_global && type.is_const && is_word(name)) names.insert(token(name));
    }
    return names;
}

// Whether the cast that starts at `open` only serves to read an element, as in `((global float4
// *)x)[i].x` and `*(global float4 *)(x + i)`.
bool FunctionText::is_only_read(int open, int operand) const {
    int first = open - 1;
    int end = after(token(operand) == "&" ? operand + 1 : operand);
    if (token(first) == "(") {
        end = after(first);
        if (token(end) != "[" && token(--first) != "*") return false;
    } else if (token(first) != "*") {
        return false;
    }
    while (is(end, "[ . )")) end = token(end) == "." ? end + 2 : after(end);
    while (token(first - 1) == "(") --first;
    const bool is_assigned = token(end).ends_with('=') && !is(end, "== != <= >=");
    return !is_assigned && !is(end, "++ --") && !is(first - 1, "++ -- &");
}

std::set<std::string_view> FunctionText::losing_const() const {
    const std::set<std::string_view> candidates = const_pointers(size());
    std::set<std::string_view> names;
    for (int at = 0; at < size() && !candidates.empty(); ++at) {
        if (token(at) != "*") continue;
        const Type type = type_before(at);
        const int next = name_after(at);
        const bool is_cast = token(next) == ")";
        if (!type.is_global || type.is_const || (!is_cast && token(next + 1) != "=")) continue;
        const int operand = is_cast ? next + 1 : next + 2;
        int name = operand;
        while (is(name, "( &")) ++name;
        if (!candidates.contains(token(name))) continue;
        if (!is_cast || !is_only_read(type.first - 1, operand)) names.insert(token(name));
    }
    return names;
}

}  // namespace

ConstCasts::ConstCasts(std::string_view code) {
    const std::vector<ctext::Token> all = ctext::tokenize(code);
    int depth = 0;
    for (std::size_t at = 0, first = 0; at < all.size(); ++at) {
        if (all[at] == "{") ++depth;
        // Branches of `#if` can leave the braces unbalanced.
        if ((all[at] != "}" || --depth > 0) && at + 1 < all.size()) continue;
        const FunctionText function({all.data() + first, at + 1 - first});
        first = at + 1;
        depth = 0;
        const std::set<std::string_view> names = function.losing_const();
        if (names.empty()) continue;
        const std::string_view kernel = function.kernel_name();
        const std::set<std::string_view> parameters = function.const_pointers(function.body());
        in_other_function_ = in_other_function_ || kernel.empty();
        // A variable may have been made from any of the parameters.
        for (const std::string_view name :
             std::ranges::includes(parameters, names) ? names : parameters) {
            in_kernels_.emplace(kernel, name);
        }
    }
}

}  // namespace frit::cl
