#include "cuda/spelling.hpp"

#include <algorithm>
#include <utility>

#include "cuda/language/vocabulary.hpp"
#include "support/text.hpp"

namespace frit::cuda {
namespace {

using TokenKind = Token::Kind;

bool is_linkage(const Tokens& source, int at) {
    return source[at] == "extern" && source[at + 1] == "\"C\"";
}

std::string without_long_long(std::string number) {
    const std::size_t at = lowercase(number).find("ll");
    return at == std::string::npos ? number : number.erase(at, 1);
}

// Adapts a format of `printf` to OpenCL C, where `long long` and `size_t` have become `long`.
std::string with_opencl_lengths(std::string format) {
    for (std::size_t at = 0; (at = format.find('%', at)) != std::string::npos; ++at) {
        at = format.find_first_not_of("0123456789.+- #*", at + 1);
        if (at == std::string::npos) break;
        if (format[at] == 'l' && format[at + 1] == 'l') format[at] = '\0';
        if (format[at] == 'l' && is_among(format.substr(at + 1, 1), "f e g")) format[at] = '\0';
        if (format[at] == 'z') format[at] = 'l';
    }
    std::erase(format, '\0');
    return format;
}

std::size_t count_parameters(const Tokens& source, int open) {
    return source[open + 1] == "void" && source[open + 2] == ")" ? 0 : source.items(open).size();
}

class Speller {
public:
    Speller(const Tokens& source, Names& names) : in_(source), names_(names) {}

    Tokens run() && {
        while (at_ < in_.size()) step();
        return {in_.label(), std::move(out_)};
    }

private:
    const Token& here(int ahead = 0) const { return in_[at_ + ahead]; }
    bool is_call() const { return here(1) == "(" && !here(-1).is_among(". ->"); }
    bool is_type(const Token& token) const {
        return is_scalar_type(token.text) || names_.types.contains(token.text);
    }

    void add(TokenKind kind, const std::string& spelling) {
        if (spelling.empty()) return;
        out_.push_back({kind, spelling, std::exchange(gap_, {}), here().line, 0, here().unroll});
    }
    /// Passes over `count` tokens, and keeps their gaps.
    void skip(int count) {
        for (; count > 0 && at_ < in_.size() - 1; --count) gap_ += in_[++at_].before;
    }
    void replace(int count, TokenKind kind, const std::string& spelling) {
        add(kind, spelling);
        skip(count);
    }

    void step();
    void symbol();
    void word();
    void literal();
    bool index();
    bool member_call();
    bool cast();
    bool call();

    const Tokens& in_;
    Names& names_;
    int at_ = 0;
    std::string gap_ = in_[0].before;
    std::vector<Token> out_;
    std::set<int> dropped_;
    std::set<int> ends_of_angles_;
    std::set<int> ends_of_casts_;
    int end_of_format_ = 0;
};

void Speller::step() {
    if (const auto construct = untranslatable(here().text)) in_.refuse(at_, *construct);
    switch (here().kind) {
        case TokenKind::end:
            out_.push_back({TokenKind::end, "", gap_, here().line});
            ++at_;
            return;
        case TokenKind::number:
            return replace(1, TokenKind::number, without_long_long(here().text));
        case TokenKind::literal: return literal();
        case TokenKind::symbol: return symbol();
        case TokenKind::word: return word();
    }
}

void Speller::symbol() {
    if (here().is_among("# ## \\")) in_.refuse(at_, text("`{}` in this place", here().text));
    // OpenCL C takes no floating-point number as the condition of `?:`.
    if (here() == "?") return replace(1, TokenKind::symbol, " && 1 ?");
    if (here() == "::" || dropped_.contains(at_)) return skip(1);
    if (here() == "[" && here(-1) == "=") in_.refuse(at_, "a lambda");
    if (ends_of_casts_.contains(at_)) {
        if (here(-1) == "(") add(TokenKind::number, "0");
        add(TokenKind::symbol, ")");
    }
    replace(1, TokenKind::symbol, ends_of_angles_.contains(at_) ? ")" : here().text);
}

void Speller::literal() {
    const std::string& given = here().text;
    if (given.size() < 2 || given.back() != given[0]) {
        fail(in_.label(), here().line, "a quote is not closed");
    }
    replace(1, TokenKind::literal, at_ < end_of_format_ ? with_opencl_lengths(given) : given);
}

void Speller::word() {
    if (here().text.starts_with("frit_")) in_.refuse(at_, text("the name `{}`", here().text));
    if (here() == "printf" && is_call()) end_of_format_ = in_.find(at_ + 2, ",");
    if (here(1) == "::" && !here().is_among("return else")) {
        if (here() != "std" || here(3).is_among("< ::")) {
            in_.refuse(at_, text("`{}::{}`", here().text, here(2).text));
        }
        return skip(2);
    }
    if (is_linkage(in_, at_)) {
        if (here(2) == "{") dropped_.insert({at_ + 2, in_.closing(at_ + 2)});
        return skip(2);
    }
    if (here() == "__launch_bounds__") return skip(in_.closing(at_ + 1) + 1 - at_);
    if (here() == "long" && here(1).is_among("long double")) return skip(1);
    if (here() == "__align__" && here(-2) == "extern") return skip(in_.closing(at_ + 1) + 1 - at_);
    if (here().is_among("__align__ alignas")) in_.refuse(at_, text("`{}`", here().text));
    if (index() || member_call() || cast() || call()) return;
    replace(1, TokenKind::word, names_.spelling(here().text));
}

bool Speller::index() {
    if (!here().is_among("threadIdx blockIdx blockDim gridDim")) return false;
    if (here(1) != "." || !here(2).is_among("x y z")) {
        in_.refuse(at_, text("`{}` without `.x`, `.y` or `.z`", here().text));
    }
    const char* function = "get_num_groups";
    if (here() == "threadIdx") function = "get_local_id";
    if (here() == "blockIdx") function = "get_group_id";
    if (here() == "blockDim") function = "get_local_size";
    replace(3, TokenKind::literal, text("((uint){}({}))", function, here(2).text[0] - 'x'));
    return true;
}

bool Speller::member_call() {
    if (here(1) != "." || !here(2).is_word() || here(3) != "(") return false;
    if (!here(2).is_among("size shape") || here(4) != ")") {
        in_.refuse(at_, text("the member function `{}.{}`", here().text, here(2).text));
    }
    replace(5, TokenKind::word, text("frit_{}_of_{}", here(2).text, here().text));
    return true;
}

bool Speller::cast() {
    const bool is_named = here().is_among("static_cast reinterpret_cast") && here(1) == "<";
    // As in `float (*rows)[4]`.
    const bool declares = here(2) == "*" && in_[in_.closing(at_ + 1) + 1].is_among("[ (");
    const bool is_functional = is_type(here()) && here(1) == "(" && !declares && !is_type(here(-1));
    if (!is_named && !is_functional) return false;
    const int type_end = is_named ? in_.find(at_, ">") : at_;
    if (is_named && (in_[type_end] != ">" || in_[type_end + 1] != "(")) {
        in_.refuse(at_, text("this form of `{}`", here().text));
    }
    if (is_named && in_.has(at_, type_end, "&")) in_.refuse(at_, "a cast to a reference");
    ends_of_casts_.insert(in_.closing(type_end + 1));
    add(TokenKind::symbol, "(");
    add(TokenKind::symbol, "(");
    if (is_named) {
        ends_of_angles_.insert(type_end);
        skip(2);
    } else {
        add(TokenKind::word, names_.spelling(here().text));
        replace(1, TokenKind::symbol, ")");
    }
    return true;
}

// The user's atomic functions become overloads of CUDA's. For any other name it is the other way
// round.
bool Speller::call() {
    if (!is_call()) return false;
    const std::string& name = here().text;
    const auto own = names_.defined.find(name);
    const std::optional<std::size_t> wanted = parameters_of_cuda_function(name);
    if (own == names_.defined.end() && !wanted) return false;
    const std::size_t count = count_parameters(in_, at_ + 1);
    const bool is_cudas = own == names_.defined.end() ||
                          (count == wanted && (is_atomic(name) || !own->second.contains(count)));
    if (wanted) names_.called.insert(name);
    replace(1, TokenKind::word, is_cudas ? "frit_" + name : free_name(name));
    return true;
}

}  // namespace

void Names::note(const Tokens& source, bool at_file_scope) {
    for (int at = 0; at < source.size(); ++at) {
        if (source[at + 1] == "=" && is_built_in_constant(source[at].text)) {
            own.insert(source[at].text);
        }
        if (source[at] != "typedef") continue;
        const Token& name = source[source.find(at, ";") - 1];
        if (!name.is_word() || name.is_among("int long short char")) continue;
        types.insert(name.text);
        own.insert(name.text);
    }
    for (int at = 0; at_file_scope && at < source.size(); ++at) {
        const Token& next = source[at + 1];
        if (is_linkage(source, at) && source[at + 2] == "{") {
            at += 2;
        } else if (source[at].is_among("( { [")) {
            const int end = source.closing(at);
            if (source[at] == "(" && source[end + 1] == "{") {
                defined[source[at - 1].text].insert(count_parameters(source, at));
            }
            at = end;
        } else if (source[at].is_word() && (source[at - 1].is_word() || source[at - 1] == ",") &&
                   next.is_among("= [ {") && !source[at].is_among("struct union enum")) {
            own.insert(source[at].text);
        }
    }
}

std::string Names::spelling(const std::string& word) const {
    return own.contains(word) && !defined.contains(word) ? free_name(word) : opencl_word(word);
}

Tokens respell(const Tokens& source, Names& names) { return Speller(source, names).run(); }

}  // namespace frit::cuda
