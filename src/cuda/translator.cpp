#include "cuda/translator.hpp"

#include <algorithm>
#include <utility>

#include "cuda/barriers.hpp"
#include "cuda/language/templates.hpp"
#include "cuda/language/vocabulary.hpp"
#include "cuda/language/warps.hpp"
#include "support/text.hpp"

namespace frit::cuda {
namespace {

// These bound the tokens in all copies of functions, whose number can grow exponentially with the
// parameters.
constexpr std::int64_t least_budget = 1 << 19;
constexpr std::int64_t budget_per_token = 16;

std::string at_line(int line, const std::string& label) {
    return text("\n#line {} \"{}\"\n", line, label);
}

// If the item at `first` is a function, returns the place of its parameters' parenthesis, and
// otherwise 0.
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
    Tokens given = preprocessor_.run(label, source);
    if (at_file_scope) given = with_warp_functions(instantiate_templates(given));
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
    tokens.erase(0, open, "__device__ __global__ static extern");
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
        if (parameter.is_pointer()) function.takes_pointer[i] = true;
        signature += scalar_type(item.tokens, parameters[i], parameter.first) +
                     (parameter.is_pointer() ? "*," : ",");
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
    tokens.erase(0, variable.first, "__device__ __constant__ __constant");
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
        if (tokens[at].text.starts_with("__") && tokens[at].text.ends_with("_sync"))
            tokens.refuse(at, "the use of warps outside a raw kernel");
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

// A cast must not make an input writable, since other arrays may share its memory.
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

}  // namespace frit::cuda
