#include "cupy/translator.hpp"

#include <algorithm>
#include <utility>

#include "cl/source_text.hpp"
#include "cupy/vocabulary.hpp"
#include "support/text.hpp"

namespace frit::cupy {
namespace {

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

bool is_pointer(const Declarator& parameter) { return parameter.stars + parameter.brackets > 0; }

// A reference to const becomes a copy.
Declarator parameter_at(Tokens& tokens, int first) {
    const Declarator parameter = Declarator::at(tokens, first);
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

}  // namespace

Translator::Translator(const std::string& label, std::string_view source,
                       std::set<std::string> types)
    : names_{std::move(types)},
      file_scope_([this](const auto& name, const auto& spaces) { return resolve(name, spaces); }),
      statement_scope_(file_scope_),
      label_(label) {
    const Tokens given = Tokens::of(label, source);
    note_functions(given, names_);
    const Tokens all = respell(given, names_);
    for (int first = 0, end = 0; first < all.size() - 1; first = end) {
        end = end_of_item(all, first);
        add(all.part(first, end));
    }
    tail_ = all[all.size() - 1].before;
    statement_scope_ = file_scope_;
}

void Translator::add(Tokens tokens) {
    std::string before = std::exchange(tokens[0].before, {});
    const int open = parameters_of(tokens, 0);
    const bool is_kernel = tokens.has(0, open, "__global__");
    if (open == 0) declaration(tokens);
    erase(tokens, 0, open, "__device__ __global__ static extern");
    items_.push_back({std::move(tokens), std::move(before), open, is_kernel});
}

void Translator::declaration(Tokens& tokens) {
    const int end = tokens.find(0, "= {");
    if (tokens.has(0, end, "__shared__")) tokens.refuse(0, "`__shared__` at file scope");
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
    file_scope_.declare(tokens[variable.name].text,
                        {Space::constant, Space::constant, variable.brackets});
}

void Translator::declare(const std::string& name, bool is_pointer) {
    statement_scope_.declare(name, {.target = Space::global, .levels = is_pointer ? 1 : 0});
}

std::string Translator::statements(const std::string& label, std::string_view source,
                                   std::string_view leave) {
    Tokens tokens = respell(Tokens::of(label, source), names_);
    statement_scope_.qualify(tokens, 0, false);
    for (int at = 0; at < tokens.size() && !leave.empty(); ++at) {
        if (tokens[at] == "return") tokens[at].text = leave;
    }
    return at_line(1, label) + tokens.render() + "\n";
}

std::string Translator::unused_name(const std::string& wanted) const {
    const bool is_taken = names_.defined.contains(wanted) || names_.types.contains(wanted);
    return is_taken ? wanted + "_kernel" : free_name(wanted);
}

// The copy for pointers to global memory has the function's own name, which macros use.
std::string Translator::resolve(const std::string& function, std::vector<Space> spaces) {
    std::vector<bool> takes_pointer;
    bool is_defined = false;
    for (const Item& item : items_) {
        if (item.open == 0 || item.is_kernel || item.name() != function) continue;
        is_defined = true;
        const std::vector<int> parameters = item.tokens.items(item.open);
        takes_pointer.resize(std::max(takes_pointer.size(), parameters.size()));
        for (std::size_t i = 0; i < parameters.size(); ++i) {
            if (is_pointer(Declarator::at(item.tokens, parameters[i]))) takes_pointer[i] = true;
        }
    }
    if (!is_defined) return function;
    spaces.resize(takes_pointer.size(), Space::global);
    std::string copy = function;
    for (std::size_t i = 0; i < spaces.size(); ++i) {
        if (!takes_pointer[i] || spaces[i] == Space::global) continue;
        copy += text("{}{}", trim(qualifier(spaces[i])), i);
    }
    if (known_copies_.insert(copy).second) unwritten_.push_back({function, copy, spaces});
    return copy;
}

std::string Translator::kernel(const Item& item) const {
    Tokens tokens = item.tokens;
    const int close = tokens.closing(item.open);
    const int body = tokens.find(close + 1, "{ ;");
    if (tokens[body] != "{") return "";
    Scope scope = file_scope_;
    std::string added;
    std::string moves;
    std::vector<int> parameters = tokens.items(item.open);
    if (close == item.open + 2 && tokens[close - 1] == "void") {
        tokens[close - 1].text.clear();
        parameters.clear();
    }
    for (const int first : parameters) {
        const Declarator parameter = parameter_at(tokens, first);
        const std::string& name = tokens[parameter.name].text;
        scope.declare(name,
                      {.target = Space::global, .levels = parameter.stars + parameter.brackets});
        if (is_pointer(parameter)) {
            tokens[first].before += qualifier(Space::global);
            erase(tokens, parameter.first, parameter.name, "const");
            added += text(", long {}{}", offset_prefix, name);
            moves += text(" {0} = (__global void *)((__global char *){0} + {1}{0});", name,
                          offset_prefix);
        }
        for (int at = first; at < parameter.first && !is_pointer(parameter); ++at) {
            if (tokens[at] == "bool") tokens[at].text = "uchar";
        }
    }
    scope.qualify(tokens, body, true);
    if (scope.has_dynamic_memory()) {
        added += text("{}__local ulong2 *frit_shared", parameters.empty() ? "" : ", ");
    }
    tokens[close].before += added;
    tokens[body].text += moves;
    return "__kernel " + tokens.render();
}

std::string Translator::function(const Item& item, const Use& use) const {
    Tokens tokens = item.tokens;
    Scope scope = file_scope_;
    std::optional<Space> returned;
    const std::vector<int> parameters = tokens.items(item.open);
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        const Declarator parameter = parameter_at(tokens, parameters[i]);
        scope.declare(tokens[parameter.name].text,
                      {.target = use.spaces[i], .levels = parameter.stars + parameter.brackets});
        if (!is_pointer(parameter) || tokens[parameters[i]] == "__global") continue;
        tokens[parameters[i]].before += qualifier(use.spaces[i]);
        returned = returned.value_or(use.spaces[i]);
    }
    scope.qualify(tokens, tokens.closing(item.open) + 1, false);
    tokens[item.open - 1].text = use.copy;
    const auto is_definition = [&](const Item& other) {
        return other.open > 0 && other.name() == item.name() &&
               other.tokens[other.tokens.size() - 2] == "}";
    };
    return text("{}{}{}",
                std::ranges::count_if(items_, is_definition) > 1 ? "FRIT_OVERLOAD " : "static ",
                tokens.has(0, item.open, "*") ? qualifier(returned.value_or(Space::global)) : "",
                tokens.render());
}

// A function that nothing calls is left out, since nothing tells where its pointers point.
std::string Translator::finish() {
    for (Item& item : items_) {
        if (item.open == 0) item.copies[""] = item.tokens.render();
        if (item.is_kernel) item.copies[""] = kernel(item);
        if (item.open > 0 && names_.in_macros.contains(item.name())) resolve(item.name(), {});
    }
    while (!unwritten_.empty()) {
        const Use use = std::move(unwritten_.back());
        unwritten_.pop_back();
        for (Item& item : items_) {
            if (item.open == 0 || item.is_kernel || item.name() != use.function) continue;
            item.copies[use.copy] = function(item, use);
        }
    }
    std::string whole = definitions(names_.called) + at_line(1, label_);
    for (const Item& item : items_) {
        whole += item.before;
        for (const auto& [name, copy] : item.copies) {
            whole += at_line(item.tokens[0].line, label_) + copy;
        }
        if (item.copies.empty()) whole += at_line(item.tokens[item.tokens.size()].line, label_);
    }
    return whole + tail_ + "\n";
}

bool is_cuda(std::string_view source) {
    return cl::without_comments(source).find("__global__") != std::string::npos;
}

std::string build_options(const std::vector<std::string>& given, const cl::Device& device) {
    const auto single = device.info(CL_DEVICE_SINGLE_FP_CONFIG).as<cl_device_fp_config>();
    const bool can_round = (single & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    std::string all = can_round ? "-cl-fp32-correctly-rounded-divide-sqrt" : "";
    constexpr std::string_view long_define = "--define-macro=";
    bool is_value = false;
    for (const std::string& option : given) {
        if (option.starts_with(long_define)) all += " -D" + option.substr(long_define.size());
        if (is_value || is_among(option.substr(0, 2), "-D -I") || option.starts_with("-cl-")) {
            all += " " + option;
        }
        is_value = is_among(option, "-D -I");
    }
    return all;
}

}  // namespace frit::cupy
