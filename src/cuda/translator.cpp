#include "cuda/translator.hpp"

#include <algorithm>
#include <utility>

#include "cuda/barriers.hpp"
#include "cuda/vocabulary.hpp"
#include "cuda/warp_steps.hpp"
#include "support/text.hpp"

namespace frit::cupy {
namespace {

// In tokens, for all copies of functions. Their number can grow as a power of the parameters.
constexpr std::int64_t least_budget = 1 << 19;
constexpr std::int64_t budget_per_token = 16;

std::string at_line(int line, const std::string& label) {
    return text("\n#line {} \"{}\"\n", line, label);
}

// The parenthesis of a function's parameters in the item that starts there; else 0.
int parameters_of(const Tokens& tokens, int first) {
    int open = tokens.find(first, "( ; = {");
    while (tokens[open] == "(" && tokens[open - 1] == "__attribute__") {
        open = tokens.find(tokens.closing(open) + 1, "( ; = {");
    }
    const bool is_function = tokens[open] == "(" && tokens[open - 1].is_word() &&
                             open > first + 1 && tokens[first] != "typedef";
    return is_function ? open : 0;
}

int end_of_item(const Tokens& tokens, int first) {
    const int open = parameters_of(tokens, first);
    const int end = open > 0 ? tokens.find(open, "; {") : tokens.find(first, ";");
    return (tokens[end] == "{" ? tokens.closing(end) : end) + 1;
}

void erase(Tokens& tokens, int first, int end, std::string_view words) {
    for (int at = first; at < end; ++at) {
        if (tokens[at].is_among(words)) tokens[at].text.clear();
    }
}

bool is_pointer(const Declarator& parameter) { return parameter.levels() > 0; }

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
    erase(tokens, first, parameter.name, "&");
    return parameter;
}

void qualify_members(Tokens& tokens, int open) {
    for (int at = open + 1, end = tokens.closing(open); at < end; at = tokens.find(at, ";") + 1) {
        if (parameters_of(tokens, at) > 0 || tokens[at + 1] == "(") {
            tokens.refuse(at, "a member function");
        }
        if (Declarator::at(tokens, at).stars > 0) tokens[at].before += qualifier(Space::global);
    }
}

void note_array_members(const Tokens& tokens, std::set<std::string>& names) {
    for (int at = 0; at < tokens.size(); ++at) {
        const int open = tokens[at + 1] == "{" ? at + 1 : at + 2;
        if (!tokens[at].is_among("struct union") || tokens[open] != "{") continue;
        for (at = open; at < tokens.closing(open); ++at) {
            if (tokens[at + 1] == "[") names.insert(tokens[at].text);
        }
    }
}

// As OpenCL C names it, for a scalar; else nothing.
std::string scalar_type(const Tokens& tokens, int first, int end) {
    std::string type;
    bool is_unsigned = false;
    for (int at = first; at < end; ++at) {
        const Token& word = tokens[at];
        if (word.text.empty() || word.is_among("const volatile signed")) continue;
        if (!is_scalar_type(word.text)) return "";
        is_unsigned = is_unsigned || word == "unsigned";
        if (word != "unsigned" && (word != "int" || type.empty())) type = word.text;
    }
    return is_unsigned ? "u" + (type.empty() ? "int" : type) : type;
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

Translator::Translator(const std::string& label, std::string_view source,
                       const std::vector<std::string>& options,
                       const std::map<std::string, std::string>& types)
    : preprocessor_(options),
      file_scope_(resolver()),
      statement_scope_(resolver(), &file_scope_),
      label_(label) {
    for (const auto& [name, type] : types) {
        names_.types.insert(name);
        if (!type.empty()) aliases_.add(name, type);
    }
    const Tokens all = prepare(label, source, true);
    note_array_members(all, surroundings_.array_members);
    budget_ = least_budget + budget_per_token * all.size();
    for (int first = 0, end = 0; first < all.size() - 1; first = end) {
        end = end_of_item(all, first);
        add(all.part(first, end));
    }
    follow_calls();
}

Tokens Translator::prepare(const std::string& label, std::string_view source, bool at_file_scope) {
    const Tokens given = preprocessor_.run(label, source);
    names_.note(given, at_file_scope);
    return aliases_.write_out(respell(given, names_), at_file_scope);
}

void Translator::add(Tokens tokens) {
    tokens[0].before.clear();
    const int open = parameters_of(tokens, 0);
    if (open == 0 && tokens.has(0, tokens.find(0, "= {"), "__shared__")) {
        return shared_.add_declaration(std::move(tokens));
    }
    const bool is_kernel = tokens.has(0, open, "__global__");
    if (open == 0) declaration(tokens);
    erase(tokens, 0, open, "__device__ __global__ static extern");
    if (open > 0) tokens = shared_.with_declarations(tokens, open, is_kernel);
    charge(tokens);
    items_.push_back({std::move(tokens), open, is_kernel});
    if (open > 0 && !is_kernel) add_function(items_.back());
}

void Translator::add_function(const Item& item) {
    Function& function = functions_[item.name()];
    function.items.push_back(items_.size() - 1);
    const std::vector<int> parameters = item.tokens.items(item.open);
    function.takes_pointer.resize(std::max(function.takes_pointer.size(), parameters.size()));
    std::string signature;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        const Declarator parameter = Declarator::at(item.tokens, parameters[i]);
        if (is_pointer(parameter)) function.takes_pointer[i] = true;
        signature += scalar_type(item.tokens, parameters[i], parameter.first) +
                     (is_pointer(parameter) ? "*," : ",");
    }
    if (item.tokens[item.body()] != "{") return;
    function.is_overloaded = !function.signatures.empty();
    function.signatures.insert(signature);
}

void Translator::follow_calls() {
    Calls calls;
    for (const Item& item : items_) {
        if (item.open > 0) calls.add(item.tokens, item.open);
    }
    waiting_ = calls.reaching(std::string(barrier_word));
    assertions_.follow(calls);
    for (Item& item : items_) {
        if (item.open == 0 || item.is_kernel) continue;
        item.memory = shared_.add_function(item.tokens, item.open, calls);
    }
}

void Translator::declaration(Tokens& tokens) {
    const int end = tokens.find(0, "= {");
    if (tokens[end] == "{" && tokens.has(0, end, "struct union")) qualify_members(tokens, end);
    if (tokens[0].is_among("struct union") && tokens[1].is_word() && tokens[2] == "{") {
        tokens[0].before = text("typedef {0} {1} {1}; ", tokens[0].text, tokens[1].text);
    } else if (tokens[0] == "enum" && tokens[1].is_word() && tokens[2] == "{") {
        tokens[tokens.size() - 1].before = text(" typedef enum {0} {0};", tokens[1].text);
    }
    const Declarator variable = Declarator::at(tokens, 0);
    if (tokens[0] == "typedef" || tokens[end] == "{" || variable.first <= 0) return;
    if (tokens[0] == "struct" && variable.first == 1) return;
    if (tokens[end] != "=" || !tokens.has(0, variable.first, "const __constant__ __constant")) {
        tokens.refuse(0, text("the variable `{}` at file scope, which is no initialised constant,",
                              tokens[variable.name].text));
    }
    erase(tokens, 0, variable.first, "__device__ __constant__ __constant");
    tokens[0].before = qualifier(Space::constant);
    for (const Declarator& each : Declarator::all_at(tokens, 0)) {
        file_scope_.declare(tokens[each.name].text,
                            {Space::constant, Space::constant, each.brackets});
    }
}

void Translator::declare(const std::string& name, Variable variable) {
    has_raw_input_ = has_raw_input_ || (variable.is_const && variable.levels > 0);
    statement_scope_.declare(spelling(name), std::move(variable));
}

std::string Translator::statements(const std::string& label, std::string_view source,
                                   std::string_view leave) {
    Tokens tokens = prepare(label, source, false);
    for (int at = 0; at < tokens.size(); ++at) {
        if (tokens[at + 1] == "(" && waiting_.contains(tokens[at].text)) {
            tokens.refuse(at, "`__syncthreads` outside a raw kernel");
        }
        if (tokens[at + 1] == "(" && (shared_.needs_dynamic_memory(tokens[at].text) ||
                                      !shared_.variables(tokens[at].text).empty())) {
            tokens.refuse(at, "`__shared__` outside a raw kernel");
        }
    }
    const Statement all = Statement::all_from(tokens, 0);
    has_assertions_ = has_assertions_ || assertions_.are_among(tokens, 0, tokens.size());
    assertions_.hand_down(tokens, 0, 0);
    if (!leave.empty()) assertions_.stop_after(tokens, all, std::string(leave));
    statement_scope_.qualify(tokens, all, Scope::Owner::snippet);
    note_casts(statement_scope_, label);
    for (int at = 0; at < tokens.size() && !leave.empty(); ++at) {
        if (tokens[at] == "return") tokens[at].text = leave;
    }
    return at_line(1, label) + tokens.render() + "\n";
}

// Other arrays may share the memory of an input.
void Translator::note_casts(const Scope& scope, const std::string& label) {
    if (scope.drops_const_at() == 0) return;
    drops_const_ = true;
    if (has_raw_input_) refuse(label, scope.drops_const_at(), "a cast that drops `const`");
}

std::string Translator::unused_name(const std::string& wanted) const {
    const bool is_taken = names_.defined.contains(wanted) || names_.types.contains(wanted) ||
                          names_.own.contains(wanted) || wanted.starts_with("frit_") ||
                          wanted.starts_with("__");
    return is_taken ? wanted + "_kernel" : free_name(wanted);
}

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
        if (is_pointer(parameter)) pointers[first] = &variable;
        for (int at = first; at < parameter.first && !is_pointer(parameter); ++at) {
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
        erase(tokens, may_write ? first : parameter.first, parameter.name, "const");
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
        if (!is_pointer(parameter) || tokens[parameters[i]] == "__global") continue;
        tokens[parameters[i]].before += qualifier(space);
        returned = returned.value_or(space);
    }
    shared_.hand_down(tokens, item.open, false);
    assertions_.hand_down(tokens, item.open - 1, item.body());
    const Statement statements = Statement::all_from(tokens, item.body() + 1);
    const Barriers barriers(tokens, statements, waiting_);
    // With barriers, a thread that stops could take the others apart from it.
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
    return text("{}{}{}",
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

// Writing a function finds its callees. With barriers it is analysed in a second turn, once their
// effects are known.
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

void Translator::put_kernels_last() {
    decltype(items_) ordered;
    for (const bool are_kernels : {false, true}) {
        for (Item& item : items_) {
            if (item.is_kernel == are_kernels) ordered.push_back(std::move(item));
        }
    }
    items_ = std::move(ordered);
}

// A function that nothing calls is left out, since nothing tells where its pointers point.
std::string Translator::finish() {
    std::string whole = definitions(names_.called) + shared_.struct_names();
    for (const std::string& name : names_.called) {
        const auto own = functions_.find(free_name(name));
        if (own == functions_.end() ||
            !names_.defined[name].contains(parameters_of_cuda_function(name).value_or(0))) {
            continue;
        }
        own->second.is_overloaded = true;
        whole += overloads_of(name, own->second.signatures);
    }
    const auto write_kernels = [&] {
        for (Item& item : items_) {
            if (item.is_kernel) item.copies[""] = kernel(item);
        }
    };
    write_kernels();
    write_wanted();
    if (drops_const_) write_kernels();
    // Kernels come last, where the structs of all functions are complete.
    put_kernels_last();
    for (Item& item : items_) {
        if (!item.memory.empty()) {
            whole += text("{}struct {} {{{} }};", at_line(item.tokens[0].line, label_), item.memory,
                          item.members.empty() ? " char unused;" : item.members);
        }
        if (item.open == 0) item.copies[""] = item.tokens.render();
        for (const auto& [name, copy] : item.copies) {
            whole += at_line(item.tokens[0].line, label_) + copy;
        }
    }
    return whole + "\n";
}

bool is_cuda(std::string_view source) {
    return ctext::without_comments(source).find("__global__") != std::string::npos;
}

}  // namespace frit::cupy
