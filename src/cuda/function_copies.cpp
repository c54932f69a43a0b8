// The part of `Translator` that writes kernels, and a copy of each other function for every
// combination of address spaces with which it is called.

#include <algorithm>

#include "cuda/barriers.hpp"
#include "cuda/language/vocabulary.hpp"
#include "cuda/translator.hpp"
#include "cuda/warp_steps.hpp"
#include "support/text.hpp"

namespace frit::cuda {
namespace {

// A reference to const becomes a copy.
Declarator parameter_at(Tokens& tokens, int first) {
    const Declarator parameter = Declarator::at(tokens, first);
    if (parameter.name < first) tokens.refuse(first, "this form of a parameter");
    const std::string& name = tokens[parameter.name].text;
    if (parameter.is_reference && !tokens.has(first, parameter.first, "const")) {
        tokens.refuse(first, text("the reference `{}`", name));
    }
    if (parameter.stars > 1) tokens.refuse(first, text("the pointer to pointers `{}`", name));
    if (tokens[parameter.end] == "=") tokens.refuse(first, text("the default of `{}`", name));
    tokens.erase(first, parameter.name, "&");
    return parameter;
}

// The pointers that are used for anything but reading an element.
std::set<const Variable*> not_only_read(const Tokens& tokens, const Meanings& meanings) {
    std::set<const Variable*> all;
    for (int at = 0; at < tokens.size(); ++at) {
        if (!meanings[at]) continue;
        const bool has_star = tokens[at - 1] == "*" && !tokens[at + 1].is_among("[ ->");
        const int last = tokens[at + 1] == "[" ? tokens.closing(at + 1) : at;
        if ((!has_star && last == at) || tokens[last + 1].is_among(". [") ||
            may_change(tokens, has_star ? at - 1 : at, last)) {
            all.insert(meanings[at]);
        }
    }
    return all;
}

}  // namespace

Scope::Resolve Translator::resolver() {
    return [this](const auto& name, const auto& spaces) { return resolve(name, spaces); };
}

std::string Translator::resolve(const std::string& function, const std::vector<Space>& spaces) {
    const auto found = functions_.find(function);
    if (found == functions_.end()) return function;
    const std::vector<bool>& takes_pointer = found->second.takes_pointer;
    std::string copy = function;
    for (std::size_t i = 0; i < std::min(spaces.size(), takes_pointer.size()); ++i) {
        if (!takes_pointer[i] || spaces[i] == Space::global) continue;
        copy += text("{}{}", trim(qualifier(spaces[i])), i);
    }
    const auto [use, is_new] = uses_.try_emplace(copy, Use{function, copy, spaces});
    if (is_new) wanted_.emplace_back(&use->second, false);
    return function.starts_with("frit_atomic") ? function : copy;
}

void Translator::charge(const Tokens& tokens) {
    for (int at = 0; at < tokens.size(); ++at) budget_ -= 1 + std::ssize(tokens[at].text) / 16;
    if (budget_ < 0) tokens.refuse(0, "what needs so many copies");
}

std::string Translator::last_parameters(const std::string& kernel, const Scope& scope,
                                        bool are_first) const {
    std::vector<std::string> all;
    if (!are_first) all.emplace_back();  // for the comma
    if (scope.has_dynamic_memory() || shared_.needs_dynamic_memory(kernel))
        all.emplace_back("__local ulong2 *frit_shared");
    if (assertions_.reach(kernel)) all.push_back(text("__global int *{}", failure_pointer));
    return join(all, ", ");
}

std::string Translator::kernel(const Item& item) {
    const int body = item.body();
    if (item.tokens[body] != "{") return "";
    Tokens tokens = item.tokens;
    shared_.hand_down(tokens, item.open, true);
    assertions_.hand_down(tokens, body, body);
    const int close = tokens.closing(item.open);
    Scope scope(resolver(), &file_scope_);
    std::vector<int> parameters = tokens.items(item.open);
    if (close == item.open + 2 && tokens[close - 1] == "void") {
        tokens[close - 1].text.clear();
        parameters.clear();
    }
    std::map<int, const Variable*> pointers;
    for (const int first : parameters) {
        const Declarator parameter = parameter_at(tokens, first);
        const Variable& variable = scope.declare(
            tokens[parameter.name].text, {.target = Space::global,
                                          .levels = parameter.levels(),
                                          .is_const = tokens.has(first, parameter.first, "const")});
        if (parameter.is_pointer()) pointers[first] = &variable;
        for (int at = first; at < parameter.first && !parameter.is_pointer(); ++at) {
            if (tokens[at] == "bool") tokens[at].text = "uchar";
        }
    }
    const Statement statements = Statement::all_from(tokens, body + 1);
    Barriers barriers(tokens, statements, waiting_);
    if (!barriers.any()) assertions_.stop_after(tokens, statements, "return");
    const Meanings meanings = scope.qualify(tokens, statements, Scope::Owner::kernel);
    const std::set<const Variable*> escaping = not_only_read(tokens, meanings);
    refuse_warp_steps(tokens, statements, meanings, barriers);
    if (barriers.any()) {
        write_wanted();
        barriers.keep_together(Divergence(tokens, statements, meanings, surroundings_, {}));
    }

    for (const auto& [first, pointer] : pointers) {
        const Declarator parameter = Declarator::at(tokens, first);
        const std::string& name = tokens[parameter.name].text;
        const bool is_read = !escaping.contains(pointer) && pointer->levels == 1 &&
                             !scalar_type(tokens, first, parameter.first).empty();
        tokens[first].before += qualifier(Space::global);
        if (is_read && !pointer->is_const) tokens[first].before += "const ";
        const bool may_write = !is_read && (drops_const_ || scope.drops_const_at() > 0);
        tokens.erase(may_write ? first : parameter.first, parameter.name, "const");
        tokens[close].before += text(", long {}{}", offset_prefix, name);
        tokens[body].text +=
            text(" {0} = (__global void *)((__global char *){0} + {1}{0});", name, offset_prefix);
    }
    tokens[body].text += shared_.variables(item.name());
    tokens[close].before += last_parameters(item.name(), scope, parameters.empty());
    return "__kernel " + tokens.render();
}

std::string Translator::function(Item& item, const Use& use) {
    Tokens tokens = item.tokens;
    if (use.stage == Use::Stage::written) charge(tokens);
    Scope scope(resolver(), &file_scope_);
    std::optional<Space> returned;
    std::vector<const Variable*> declared;
    const std::vector<int> parameters = tokens.items(item.open);
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        const Declarator parameter = parameter_at(tokens, parameters[i]);
        const Space space = i < use.spaces.size() ? use.spaces[i] : Space::global;
        if (tokens[parameter.name] == "void") continue;
        declared.push_back(
            &scope.declare(parameter.first > parameters[i] ? tokens[parameter.name].text : "",
                           {.target = space,
                            .levels = parameter.levels(),
                            .is_const = tokens.has(parameters[i], parameter.first, "const"),
                            .is_volatile = tokens.has(parameters[i], parameter.first, "volatile"),
                            .is_nested = true}));
        if (!parameter.is_pointer() || tokens[parameters[i]] == "__global") continue;
        tokens[parameters[i]].before += qualifier(space);
        returned = returned.value_or(space);
    }
    shared_.hand_down(tokens, item.open, false);
    assertions_.hand_down(tokens, item.open - 1, item.body());
    const Statement statements = Statement::all_from(tokens, item.body() + 1);
    const Barriers barriers(tokens, statements, waiting_);
    // With barriers a thread cannot stop at a failed assertion, since the others would wait for it.
    if (const std::string leave = return_of_zeros(tokens, item.open);
        !leave.empty() && !has_barriers())
        assertions_.stop_after(tokens, statements, leave);
    const Meanings meanings =
        scope.qualify(tokens, statements, Scope::Owner::function, item.memory);
    item.members = scope.members();
    note_casts(scope, label_);
    refuse_warp_steps(tokens, statements, meanings, barriers);
    const bool is_atomic = use.function.starts_with("frit_atomic");
    const bool returns_pointer = tokens.has(0, item.open, "*");
    if (use.stage == Use::Stage::written) {
        want_callees(tokens, item.body());
    } else {
        const Divergence divergence(tokens, statements, meanings, surroundings_, declared);
        Effects effects = divergence.effects();
        effects.returns_pointer = returns_pointer;
        barriers.add_hazards(divergence, effects);
        // The calls of an atomic function do not name its copy, so they cannot be checked.
        refuse_hazards(label_, effects, is_atomic ? ~Causes{0} : by_thread);
        surroundings_.functions[use.copy].add(effects);
    }
    tokens[item.open - 1].text = is_atomic ? atomic_overloads(use.function.substr(5)) : use.copy;
    // See `Quirk::crashes_on_calls_with_barriers`.
    const bool is_inlined = waiting_.contains(item.name());
    return text("{}{}{}{}", is_inlined ? "__attribute__((always_inline)) " : "",
                is_atomic || functions_[use.function].is_overloaded ? "FRIT_OVERLOAD " : "static ",
                returns_pointer ? qualifier(returned.value_or(Space::global)) : "",
                tokens.render());
}

void Translator::write(Use& use) {
    for (const std::size_t index : functions_[use.function].items)
        items_[index].copies[use.copy] = function(items_[index], use);
}

void Translator::want_callees(const Tokens& tokens, int first) {
    for (int at = first; at < tokens.size(); ++at) {
        const auto found = tokens[at + 1] == "(" ? uses_.find(tokens[at].text) : uses_.end();
        if (found == uses_.end()) continue;
        Use& callee = found->second;
        if (callee.stage == Use::Stage::wanted) wanted_.emplace_back(&callee, false);
        if (callee.stage == Use::Stage::written) callee.is_reentered = true;
    }
}

// Writing a function reveals the functions that it calls. If there are barriers, it is analysed in
// a second turn, once the effects of those functions are known.
void Translator::write_wanted() {
    while (!wanted_.empty()) {
        const auto [use, has_had_turn] = wanted_.back();
        wanted_.pop_back();
        if (!has_had_turn) {
            if (use->stage != Use::Stage::wanted) continue;
            use->stage = Use::Stage::written;
            if (has_barriers()) wanted_.emplace_back(use, true);
            write(*use);
            continue;
        }
        use->stage = Use::Stage::analysed;
        Effects& effects = surroundings_.functions[use->copy];
        // CUDA's functions may be among the overloads.
        if (functions_[use->function].is_overloaded) effects.result = ~by_thread;
        Effects earlier;
        do {
            earlier = effects;
            write(*use);
        } while (use->is_reentered && effects != earlier);
    }
}

}  // namespace frit::cuda
