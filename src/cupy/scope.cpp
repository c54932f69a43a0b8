#include "cupy/scope.hpp"

#include <algorithm>
#include <ranges>

#include "support/text.hpp"

namespace frit::cupy {
namespace {

constexpr std::string_view explicit_spaces = "__global __local __constant __private";

bool starts_statement(const Tokens& tokens, int at) {
    return at == 0 || tokens[at - 1].is_among("; { }") ||
           (tokens[at - 1] == "(" && tokens[at - 2] == "for");
}

// Its last token.
int end_of_statement(const Tokens& tokens, int first) {
    int end = first - 1;
    do {
        end = tokens.find(end + 1, "; {");
        if (tokens[end] == "{") end = tokens.closing(end);
    } while (tokens[end + 1] == "else");
    return end;
}

bool is_declaration(const Tokens& tokens, int at) {
    if (!tokens[at].is_word() || tokens[at].is_among("return else goto case do typedef")) {
        return false;
    }
    const Declarator first = Declarator::at(tokens, at);
    return first.first > at && tokens[first.name].is_word() && tokens[first.end].is_among("= , ;");
}

std::vector<Declarator> declarators(const Tokens& tokens, int first) {
    std::vector<Declarator> all{Declarator::at(tokens, first)};
    for (int end = 0; tokens[end = tokens.find(all.back().end, ", ;")] == ",";) {
        all.push_back(Declarator::at(tokens, end + 1));
    }
    return all;
}

// On one line.
std::string spelled(const Tokens& tokens, int first, int end) {
    std::string all;
    for (int at = first; at < end; ++at) {
        all += (at == first || !tokens[at].before.empty() ? " " : "") + tokens[at].text;
    }
    return all;
}

// Whether the `&` or `*` at that place has one operand. After a `)`, that must end a cast.
bool is_unary(const Tokens& tokens, int at) {
    const Token& before = tokens[at - 1];
    if (before == ")") return tokens[at - 2] == "*";
    return before.kind == Token::Kind::symbol && before != "]";
}

}  // namespace

const char* qualifier(Space space) {
    constexpr const char* names[] = {"__global ", "__local ", "__constant ", "__private "};
    return names[static_cast<int>(space)];
}

Declarator Declarator::at(const Tokens& tokens, int first) {
    int at = first;
    while (tokens[at].is_word()) ++at;
    // As in `float (*rows)[4]`.
    const bool is_wrapped = tokens[at] == "(" && tokens[at + 1] == "*" && tokens[at + 3] == ")" &&
                            tokens[at + 4] == "[";
    Declarator found{.first = at};
    if (is_wrapped) {
        found = {.first = at, .name = at + 2, .end = at + 4, .stars = 1};
    } else if (tokens[at].is_among("* &")) {
        for (; tokens[at].is_among("* & const volatile restrict"); ++at) {
            found.stars += tokens[at] == "*" ? 1 : 0;
            found.is_reference = found.is_reference || tokens[at] == "&";
        }
        found.name = at;
        found.end = tokens[at].is_word() ? at + 1 : at;
    } else {
        found = {.first = at - 1, .name = at - 1, .end = at};
    }
    for (; tokens[found.end] == "["; ++found.brackets) found.end = tokens.closing(found.end) + 1;
    return found;
}

void Scope::declare(std::string name, Variable variable) {
    variables_.emplace_back(std::move(name), variable);
}

const Variable* Scope::find(const std::string& name) const {
    for (const auto& [known, variable] : std::views::reverse(variables_)) {
        if (known == name) return &variable;
    }
    return nullptr;
}

// Where the first pointer in an expression points.
std::optional<Space> Scope::pointee(const Tokens& tokens, int first) const {
    std::optional<Space> of_member;
    for (int at = first, end = tokens.find(first, ", ;"); at < end; ++at) {
        if (tokens[at] == "[") at = tokens.closing(at);
        const Variable* variable = find(tokens[at].text);
        if (!variable || tokens[at - 1].is_among(". ->")) continue;
        int steps = tokens[at - 1] == "*" && is_unary(tokens, at - 1) ? 1 : 0;
        int after = at + 1;
        for (; tokens[after] == "["; ++steps) after = tokens.closing(after) + 1;
        if (tokens[after] == "->") ++steps;
        const Space place = steps > 0 ? variable->target : variable->home;
        const int before = tokens[at - 1] == "(" ? at - 2 : at - 1;
        if (tokens[before] == "&" && is_unary(tokens, before)) return place;
        if (steps < variable->levels) return variable->target;
        if (tokens[after].is_among(". ->") && !of_member) of_member = place;
    }
    return of_member;
}

Space Scope::target_of(const Tokens& tokens, const Declarator& pointer) const {
    const std::string& name = tokens[pointer.name].text;
    for (int at = pointer.name; at < tokens.size(); ++at) {
        const int sign = at == pointer.name ? pointer.end : at + 1;
        if (tokens[at] != name || tokens[sign] != "=") continue;
        if (at > pointer.name && tokens[at - 1].is_among("* . ->")) continue;
        if (const auto space = pointee(tokens, sign + 1)) return *space;
    }
    return Space::global;
}

void Scope::declaration(Tokens& tokens, int first) {
    const std::vector<Declarator> all = declarators(tokens, first);
    const bool is_qualified = tokens.has(first, all[0].first, explicit_spaces);
    const bool is_table = tokens.has(first, all[0].first, "static");
    if (is_table && !tokens.has(first, all[0].first, "const")) {
        tokens.refuse(first, "a `static` variable that is not `const`");
    }
    if (tokens[first] == "static") tokens[first].text.clear();
    const std::string type = spelled(tokens, first, all[0].first);
    // A qualifier holds for all names of a declaration, so each gets its own.
    const bool splits =
        tokens[first - 1] != "(" && !is_qualified && std::ranges::any_of(all, &Declarator::stars);
    for (const Declarator& each : all) {
        if (each.is_reference) {
            tokens.refuse(each.name, text("the reference `{}`", tokens[each.name].text));
        }
        Variable variable{.levels = each.stars + each.brackets};
        if (each.stars > 0) variable.target = target_of(tokens, each);
        if (tokens.has(first, all[0].first, "__auto_type")) {
            const std::optional<Space> space = pointee(tokens, each.end + 1);
            variable = {.target = space.value_or(Space::global), .levels = space ? 1 : 0};
        }
        const char* space = each.stars > 0 && !is_qualified ? qualifier(variable.target) : "";
        if (&each == all.data()) {
            tokens[first].before += space;
        } else if (splits) {
            tokens[each.first - 1].text = ";";
            tokens[each.first].before += text("{}{} ", space, type);
        }
        declare(tokens[each.name].text, variable);
    }
}

// OpenCL C wants local memory in a kernel's outermost block.
void Scope::shared_declaration(Tokens& tokens, int first, std::optional<int> move_to) {
    const std::vector<Declarator> all = declarators(tokens, first);
    const int end = tokens.find(first, ";");
    const bool is_dynamic = tokens.has(first, all[0].first, "extern");
    for (int at = first; at < all[0].first; ++at) {
        if (tokens[at].is_among("extern static")) tokens[at].text.clear();
        if (tokens[at] == "__shared__") tokens[at].text = "__local";
    }
    for (const Declarator& each : all) {
        if (each.stars > 0) tokens.refuse(each.name, "a `__shared__` pointer");
        declare(tokens[each.name].text, {Space::local, Space::local, each.brackets});
        if (!is_dynamic) continue;
        if (tokens[each.name + 2] != "]") tokens.refuse(first, "`extern __shared__` without `[]`");
        tokens[each.name].text = text("(*{})", tokens[each.name].text);
        tokens[each.name + 1].text = tokens[each.name + 2].text = "";
        tokens[each.end].before.insert(0, " = (__local void *)frit_shared");
        has_dynamic_memory_ = true;
    }
    if (is_dynamic || !move_to) return;
    tokens[*move_to].before.insert(0, spelled(tokens, first, end + 1));
    for (int at = first; at < end; ++at) tokens[at].text.clear();
}

void Scope::expression(Tokens& tokens, int at) const {
    if (tokens[at] != "(") return;
    if (tokens[at - 1].is_word() && !tokens[at - 2].is_among(". ->")) {
        std::vector<Space> spaces;
        for (const int argument : tokens.items(at)) {
            spaces.push_back(pointee(tokens, argument).value_or(Space::global));
        }
        tokens[at - 1].text = resolve_(tokens[at - 1].text, spaces);
    }
    const Declarator cast = Declarator::at(tokens, at + 1);
    if (cast.stars > 0 && cast.first > at + 1 && tokens[cast.name] == ")" &&
        !tokens.has(at, cast.first, explicit_spaces)) {
        tokens[at + 1].before += qualifier(pointee(tokens, cast.name + 1).value_or(Space::global));
    }
}

void Scope::qualify(Tokens& tokens, int first, bool is_kernel) {
    std::vector<std::size_t> blocks;
    int outermost = first;  // where the statement of that block starts
    int statement_end = first;
    for (int at = first; at < tokens.size() - 1; ++at) {
        if (blocks.size() == 1 && at > statement_end) {
            outermost = at;
            statement_end = end_of_statement(tokens, at);
        }
        if (tokens[at] == "{") blocks.push_back(variables_.size());
        if (tokens[at] == "}" && !blocks.empty()) {
            variables_.resize(blocks.back());
            blocks.pop_back();
        }
        expression(tokens, at);
        if (!starts_statement(tokens, at) || !is_declaration(tokens, at)) continue;
        if (!tokens.has(at, Declarator::at(tokens, at).first, "__shared__")) {
            declaration(tokens, at);
        } else if (is_kernel) {
            shared_declaration(tokens, at,
                               blocks.size() > 1 ? std::optional(outermost) : std::nullopt);
        } else {
            tokens.refuse(at, "`__shared__` outside a `__global__` function");
        }
    }
}

}  // namespace frit::cupy
