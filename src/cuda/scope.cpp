#include "cuda/scope.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "cuda/language/vocabulary.hpp"
#include "cuda/pointees.hpp"
#include "support/text.hpp"

namespace frit::cuda {
namespace {

using StatementKind = Statement::Kind;

constexpr std::string_view explicit_spaces = "__global __local __constant __private";
// The longest value of a constant that is substituted for its name, in characters.
constexpr std::size_t longest_value = 1024;

// OpenCL C wants all lanes of a vector in its braces.
void fill_lanes(Tokens& tokens, int open, int lanes) {
    const int close = tokens.closing(open);
    std::string& gap = tokens[close].before;
    bool needs_comma = !tokens[close - 1].is_among("{ ,");
    for (auto given = std::ssize(tokens.items(open)); given < lanes; ++given) {
        gap += needs_comma ? ", 0" : "0";
        needs_comma = true;
    }
}

}  // namespace

/// One call of `qualify`.
class Scope::Walk {
public:
    // A function's struct of shared memory stands at file scope, so even its outermost block counts
    // as nested.
    Walk(Scope& scope, Tokens& tokens, const Statement& body, Owner owner,
         const std::string& memory)
        : scope_(scope),
          tokens_(tokens),
          owner_(owner),
          memory_(memory),
          meanings_(tokens.size()),
          pointees_(scope, tokens, body),
          depth_(owner == Owner::function ? 1 : 0) {}

    Meanings run(const Statement& body) &&;

private:
    bool is_declaration(int at) const;
    std::string spelled(int first, int end) const;
    std::optional<std::string> for_outermost(int first, int end) const;

    Variable variable_of(const Declarator& each, bool is_const, bool is_auto) const;
    void drop_static(int first, int end, bool is_const);
    void fill_vector(int first, int end, int brace);
    std::string constant_of(int first, int end, const std::string& cast) const;
    std::string take_out(int first, int end);
    void declaration(int first, int end);
    void shared_declaration(int first, int end);
    void subscript(int at);
    void parenthesis(int at);
    void expression(int first, int end);
    void simple(int first, int end);
    void statement(const Statement& whole);

    Scope& scope_;
    Tokens& tokens_;
    Owner owner_;
    const std::string& memory_;
    Meanings meanings_;
    Pointees pointees_;
    int depth_;
    std::set<std::string> nested_types_;
    std::string hoisted_;
};

const char* qualifier(Space space) {
    constexpr const char* names[] = {"__global ", "__local ", "__constant ", "__private "};
    return names[static_cast<int>(space)];
}

Variable& Scope::declare(const std::string& name, Variable variable) {
    Variable& kept = variables_.emplace_back(std::move(variable));
    visible_[name].push_back(&kept);
    declared_.push_back(name);
    return kept;
}

const Variable* Scope::find(const std::string& name) const {
    const auto found = visible_.find(name);
    if (found != visible_.end() && !found->second.empty()) return found->second.back();
    return outer_ ? outer_->find(name) : nullptr;
}

void Scope::forget_after(std::size_t count) {
    for (; declared_.size() > count; declared_.pop_back()) visible_[declared_.back()].pop_back();
}

Meanings Scope::qualify(Tokens& tokens, const Statement& body, Owner owner,
                        const std::string& memory) {
    return Walk(*this, tokens, body, owner, memory).run(body);
}

bool Scope::Walk::is_declaration(int at) const {
    const Token& word = tokens_[at];
    if (!word.is_word() || word.is_among("return goto") || scope_.find(word.text)) return false;
    const Declarator first = Declarator::at(tokens_, at);
    return first.first > at && tokens_[first.name].is_word() &&
           tokens_[first.end].is_among("= , ;");
}

// The text of the tokens, on one line.
std::string Scope::Walk::spelled(int first, int end) const {
    std::string all;
    for (int at = first; at < end; ++at) all += tokens_[at].text + " ";
    return all;
}

// The text of the tokens as it must be written in the function's outermost block; nothing if they
// use a variable that only an inner block has.
std::optional<std::string> Scope::Walk::for_outermost(int first, int end) const {
    std::string all;
    for (int at = first; at < end; ++at) {
        const Variable* variable = meanings_[at];
        if (variable && variable->is_nested) {
            const std::string& other = variable->value + variable->spelling;
            if (other.empty()) return std::nullopt;
            all += other + " ";
        } else {
            all += tokens_[at].text + " ";
        }
    }
    return all;
}

Variable Scope::Walk::variable_of(const Declarator& each, bool is_const, bool is_auto) const {
    if (each.is_reference) {
        tokens_.refuse(each.name, text("the reference `{}`", tokens_[each.name].text));
    }
    Variable variable{.levels = each.levels(), .is_const = is_const, .is_nested = depth_ > 0};
    if (each.stars > 0) variable.target = pointees_.of_declared(each);
    if (is_auto) {
        const std::optional<Pointee> found = pointees_.of_expression(each.end + 1);
        variable.target = found.value_or(Pointee()).space;
        variable.levels = found ? 1 : 0;
        variable.is_const = true;
    }
    return variable;
}

void Scope::Walk::drop_static(int first, int end, bool is_const) {
    for (int at = first; at < end; ++at) {
        if (tokens_[at] != "static") continue;
        if (!is_const) tokens_.refuse(first, "a `static` variable that is not `const`");
        tokens_[at].text.clear();
    }
}

// Completes the initialiser at `brace`, if the type from `first` to `end` is a vector.
void Scope::Walk::fill_vector(int first, int end, int brace) {
    for (int at = first; at < end; ++at) fill_lanes(tokens_, brace, lanes_of(tokens_[at].text));
}

std::string Scope::Walk::constant_of(int first, int end, const std::string& cast) const {
    const auto value = for_outermost(first, end);
    return value && value->size() < longest_value ? text("({}({}))", cast, *value) : "";
}

void Scope::Walk::declaration(int first, int end) {
    const std::vector<Declarator> all = Declarator::all_at(tokens_, first);
    const auto has = [&](std::string_view words) {
        return tokens_.has(first, all[0].first, words);
    };
    if (has("typedef")) {
        if (depth_ > 0) nested_types_.insert(tokens_[all[0].name].text);
        return;
    }
    const bool is_qualified = has(explicit_spaces);
    const bool is_const = has("const");
    drop_static(first, all[0].first, is_const);
    const std::string type = spelled(first, all[0].first);
    const std::string cast = has("__auto_type") ? "" : "(" + type + ")";
    // A qualifier holds for all names of a declaration, so each gets its own.
    const bool splits =
        tokens_[first - 1] != "(" && !is_qualified && std::ranges::any_of(all, &Declarator::stars);
    for (std::size_t i = 0; i < all.size(); ++i) {
        const Declarator& each = all[i];
        Variable variable = variable_of(each, is_const, has("__auto_type"));
        variable.is_volatile = has("volatile");
        const char* space = each.stars > 0 && !is_qualified ? qualifier(variable.target) : "";
        Variable& declared = scope_.declare(tokens_[each.name].text, std::move(variable));
        const int last = i + 1 < all.size() ? all[i + 1].first - 1 : end - 1;
        expression(each.name, std::min(last + 1, end));
        if (i == 0) {
            tokens_[first].before += space;
        } else if (splits) {
            tokens_[each.first - 1].text = ";";
            tokens_[each.first].before += text("{}{}", space, type);
        }
        if (each.levels() > 0 || tokens_[each.end] != "=") continue;
        if (tokens_[each.end + 1] == "{") {
            fill_vector(first, all[0].first, each.end + 1);
        } else if (is_const) {
            declared.value = constant_of(each.end + 1, last, cast);
        }
    }
}

// Erases a declaration, and returns its text for the outermost block.
std::string Scope::Walk::take_out(int first, int end) {
    const std::optional<std::string> moved = for_outermost(first, end);
    for (int at = first; at < end; ++at) {
        if (!moved || nested_types_.contains(tokens_[at].text)) {
            tokens_.refuse(first, "`__shared__` whose type or size only an inner block knows");
        }
        if (tokens_[at] != ";") tokens_[at].text.clear();
        meanings_[at] = nullptr;
    }
    return moved.value_or("");
}

// OpenCL C wants local memory in a kernel's outermost block, where it needs a name of its own.
void Scope::Walk::shared_declaration(int first, int end) {
    if (owner_ == Owner::snippet) tokens_.refuse(first, "`__shared__` outside a raw kernel");
    const std::vector<Declarator> all = Declarator::all_at(tokens_, first);
    const bool is_dynamic = tokens_.has(first, all[0].first, "extern");
    const bool moves = depth_ > 0 && !is_dynamic;
    const bool is_member = moves && owner_ == Owner::function;
    std::vector<Variable*> declared;
    for (int at = first; at < all[0].first; ++at) {
        if (tokens_[at].is_among("extern static")) tokens_[at].text.clear();
        if (tokens_[at] == "__shared__") tokens_[at].text = is_member ? "" : "__local";
    }
    for (const Declarator& each : all) {
        if (each.stars > 0) tokens_.refuse(each.name, "a `__shared__` pointer");
        const std::string name = tokens_[each.name].text;
        expression(each.name + 1, each.end);
        meanings_[std::max(each.name, first)] = declared.emplace_back(&scope_.declare(
            name, {.home = Space::local,
                   .target = Space::local,
                   .levels = each.brackets,
                   .is_volatile = tokens_.has(first, all[0].first, "volatile"),
                   .is_nested = depth_ > 0,
                   .spelling = moves ? text("frit_shared{}_{}", each.name, name) : ""}));
        if (!is_dynamic) continue;
        if (tokens_[each.name + 2] != "]") {
            tokens_.refuse(first, "`extern __shared__` without `[]`");
        }
        tokens_[each.name].text = text("(*{})", name);
        tokens_[each.name + 1].text = tokens_[each.name + 2].text = "";
        tokens_[each.end].before.insert(0, " = (__local void *)frit_shared");
        scope_.has_dynamic_memory_ = true;
    }
    if (!moves) return;
    (is_member ? scope_.members_ : hoisted_) += " " + take_out(first, end);
    for (Variable* each : declared) {
        if (is_member) each->spelling = text("{}->{}", memory_, each->spelling);
    }
}

// Translates a subscript that is an array of indices, as in `int place[] = {row, column};
// x[place]`.
void Scope::Walk::subscript(int at) {
    const Variable& array = *meanings_[at];
    Token& index = tokens_[at + 2];
    const Variable* indices = scope_.find(index.text);
    if (tokens_[at + 1] != "[" || tokens_[at + 3] != "]" || !indices || indices->levels != 1)
        return;
    std::string place = text("(long){}[0]", index.text);
    for (int axis = 1; axis < array.rank; ++axis) {
        place = text("({0}) * {1}[{2}] + {3}[{2}]", place, array.shape, axis, index.text);
    }
    index.text = text("{0} + 0 * sizeof(char[sizeof {1} == {2} * sizeof *{1} ? 1 : -1])", place,
                      index.text, array.rank);
}

// Handles the parenthesis of a call or a cast.
void Scope::Walk::parenthesis(int at) {
    if (tokens_[at - 1].is_word() && !tokens_[at - 2].is_among(". ->")) {
        std::vector<Space> spaces;
        for (const int argument : tokens_.items(at)) {
            spaces.push_back(pointees_.of_expression(argument).value_or(Pointee()).space);
        }
        tokens_[at - 1].text = scope_.resolve_(tokens_[at - 1].text, spaces);
    }
    const Declarator cast = Declarator::at(tokens_, at + 1);
    if (cast.stars == 0 || cast.first <= at + 1 || tokens_[cast.name] != ")") return;
    const Pointee found = pointees_.of_expression(cast.name + 1).value_or(Pointee());
    if (!tokens_.has(at, cast.first, explicit_spaces)) {
        tokens_[at + 1].before += qualifier(found.space);
    }
    if (found.space == Space::global && found.is_const && !tokens_.has(at, cast.first, "const") &&
        tokens_[at - 1] != "sizeof" && tokens_[cast.name + 1] != "0") {
        scope_.drops_const_at_ = tokens_[at].line;
    }
}

void Scope::Walk::expression(int first, int end) {
    for (int at = std::max(first, 0); at < std::min(end, tokens_.size()); ++at) {
        if (tokens_[at] == "__shared__") tokens_.refuse(at, "`__shared__` in this place");
        if (tokens_[at] == "(") parenthesis(at);
        if (!tokens_[at].is_word() || tokens_[at - 1].is_among(". -> goto")) continue;
        meanings_[at] = scope_.find(tokens_[at].text);
        if (meanings_[at] && meanings_[at]->rank > 0) subscript(at);
    }
}

void Scope::Walk::simple(int first, int end) {
    if (!is_declaration(first)) return expression(first, end);
    // C allows no label on a declaration.
    if (tokens_[first - 1] == ":") tokens_[first - 1].text += ";";
    if (tokens_.has(first, Declarator::at(tokens_, first).first, "__shared__")) {
        shared_declaration(first, end);
    } else {
        declaration(first, end);
    }
}

void Scope::Walk::statement(const Statement& whole) {
    if (whole.kind == StatementKind::simple) return simple(whole.first, whole.end);
    const std::size_t known = scope_.declared_.size();
    ++depth_;
    if (whole.open > 0) {
        int first = whole.open + 1;
        if (tokens_[whole.first] == "for") {
            first = tokens_.find(first, ";") + 1;
            simple(whole.open + 1, first);
        }
        expression(first, tokens_.closing(whole.open));
    }
    for (const Statement& each : whole.inner) statement(each);
    --depth_;
    scope_.forget_after(known);
}

Meanings Scope::Walk::run(const Statement& body) && {
    for (const Statement& each : body.inner) {
        statement(each);
        tokens_[each.first].before.insert(0, std::exchange(hoisted_, {}));
    }
    for (int at = body.first; at < body.end; ++at) {
        const Variable* variable = meanings_[at];
        if (variable && !variable->spelling.empty()) tokens_[at].text = variable->spelling;
    }
    return std::move(meanings_);
}

}  // namespace frit::cuda
