#include "cupy/spelling.hpp"

#include <algorithm>
#include <utility>

#include "cupy/vocabulary.hpp"
#include "support/text.hpp"

namespace frit::cupy {
namespace {

using Kind = Token::Kind;

bool is_linkage(const Tokens& source, int at) {
    return source[at] == "extern" && source[at + 1] == "\"C\"";
}

std::string without_long_long(std::string number) {
    const std::size_t at = lowercase(number).find("ll");
    return at == std::string::npos ? number : number.erase(at, 1);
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

    void add(Kind kind, const std::string& spelling) {
        if (spelling.empty()) return;
        if (here().directive != 0) {
            gap_ += spelling;
            if (kind == Kind::word) names_.in_macros.insert(spelling);
        } else {
            out_.push_back({kind, spelling, std::exchange(gap_, {}), here().line});
        }
    }
    /// Passes over `count` tokens, and keeps their gaps.
    void skip(int count) {
        for (; count > 0 && at_ < in_.size() - 1; --count) gap_ += in_[++at_].before;
    }
    void replace(int count, Kind kind, const std::string& spelling) {
        add(kind, spelling);
        skip(count);
    }

    void step();
    void symbol();
    void word();
    bool directive();
    bool index();
    bool member_call();
    bool cast();
    bool call();
    bool type_name();

    const Tokens& in_;
    Names& names_;
    int at_ = 0;
    std::string gap_ = in_[0].before;
    std::vector<Token> out_;
    std::set<int> dropped_;
    std::set<int> ends_of_angles_;
    std::set<int> ends_of_casts_;
};

void Speller::step() {
    if (const auto construct = untranslatable(here().text)) in_.refuse(at_, *construct);
    switch (here().kind) {
        case Kind::end:
            out_.push_back({Kind::end, "", gap_, here().line});
            ++at_;
            return;
        case Kind::number: return replace(1, Kind::number, without_long_long(here().text));
        case Kind::literal: return replace(1, Kind::literal, here().text);
        case Kind::symbol: return symbol();
        case Kind::word: return word();
    }
}

void Speller::symbol() {
    if (here() == "#" && directive()) return;
    if (here() == "::" || dropped_.contains(at_)) return skip(1);
    if (here() == "[" && here(-1) == "=") in_.refuse(at_, "a lambda");
    if (ends_of_casts_.contains(at_)) {
        if (here(-1) == "(") add(Kind::number, "0");
        add(Kind::symbol, ")");
    }
    replace(1, Kind::symbol, ends_of_angles_.contains(at_) ? ")" : here().text);
}

bool Speller::directive() {
    if (here(1) == "define") {
        if (here(3) == "(" && here(3).before.empty()) names_.defined.insert(here(2).text);
        if (is_type(here(3))) names_.types.insert(here(2).text);
    }
    if (here(1) != "include") return false;
    std::string name;
    int count = 2;
    while (here(count).directive == here().directive) name += here(count++).text;
    if (name.size() < 2 || !is_built_in_header(name.substr(1, name.size() - 2))) {
        in_.refuse(at_, text("`#include {}`", name));
    }
    skip(count);
    return true;
}

void Speller::word() {
    if (here().directive != 0 && here().is_among("__global__ __shared__")) {
        in_.refuse(at_, text("`{}` in a macro", here().text));
    }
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
    if (here() == "__device__" && here().directive != 0) return skip(1);
    if (here() == "__align__" && here(-2) == "extern") return skip(in_.closing(at_ + 1) + 1 - at_);
    if (here().is_among("__align__ alignas")) in_.refuse(at_, text("`{}`", here().text));
    if (type_name() || index() || member_call() || cast() || call()) return;
    replace(1, Kind::word, opencl_word(here().text));
}

// Sources for NVRTC, which has no <stdint.h>, define its types themselves.
bool Speller::type_name() {
    if (here() != "typedef") return false;
    const int end = in_.find(at_, ";");
    if (in_[end - 1].is_word()) names_.types.insert(in_[end - 1].text);
    if (!is_scalar_type(in_[end - 1].text)) return false;
    skip(end + 1 - at_);
    return true;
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
    replace(3, Kind::literal, text("((uint){}({}))", function, here(2).text[0] - 'x'));
    return true;
}

bool Speller::member_call() {
    if (here(1) != "." || !here(2).is_word() || here(3) != "(") return false;
    if (!here(2).is_among("size shape") || here(4) != ")") {
        in_.refuse(at_, text("the member function `{}.{}`", here().text, here(2).text));
    }
    replace(5, Kind::word, text("frit_{}_of_{}", here(2).text, here().text));
    return true;
}

bool Speller::cast() {
    const bool is_named = here().is_among("static_cast reinterpret_cast") && here(1) == "<";
    // As in `float (*rows)[4]`.
    const bool declares = here(2) == "*" && in_[in_.closing(at_ + 1) + 1].is_among("[ (");
    const bool is_functional = is_type(here()) && here(1) == "(" && !declares &&
                               here(-1) != "define" && !is_type(here(-1));
    if (!is_named && !is_functional) return false;
    const int type_end = is_named ? in_.find(at_, ">") : at_;
    if (is_named && in_.has(at_, type_end, "&")) in_.refuse(at_, "a cast to a reference");
    ends_of_casts_.insert(in_.closing(type_end + 1));
    add(Kind::symbol, "(");
    add(Kind::symbol, "(");
    if (is_named) {
        ends_of_angles_.insert(type_end);
        skip(2);
    } else {
        add(Kind::word, opencl_word(here().text));
        replace(1, Kind::symbol, ")");
    }
    return true;
}

bool Speller::call() {
    const std::string& name = here().text;
    // As in `#define ROOT sqrtf`.
    const bool is_alias = here(-2) == "define" && here(1).directive != here().directive &&
                          (name.ends_with('f') || is_atomic(name));
    if (!is_call() && !is_alias) return false;
    // Sources define `atomicAdd` on doubles for old GPUs. Their calls get the built-in one.
    const bool is_definition = is_type(here(-1));
    if (names_.defined.contains(name) && (!is_atomic(name) || is_definition)) {
        replace(1, Kind::word, free_name(name));
    } else if (is_cuda_function(name)) {
        names_.called.insert(name);
        replace(1, Kind::word, "frit_" + name);
    } else {
        return false;
    }
    return true;
}

}  // namespace

void note_functions(const Tokens& source, Names& names) {
    for (int at = 0; at < source.size(); ++at) {
        if (source[at].directive != 0) continue;
        if (is_linkage(source, at) && source[at + 2] == "{") {
            at += 2;
        } else if (source[at].is_among("( {")) {
            const int end = source.closing(at);
            if (source[at] == "(" && source[end + 1] == "{") {
                names.defined.insert(source[at - 1].text);
            }
            at = end;
        }
    }
}

Tokens respell(const Tokens& source, Names& names) { return Speller(source, names).run(); }

}  // namespace frit::cupy
