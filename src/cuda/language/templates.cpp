#include "cuda/language/templates.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "cuda/language/constants.hpp"
#include "support/text.hpp"

namespace frit::cuda {
namespace {

using Run = std::vector<Token>;

// Without specialisation, a template that calls itself with other arguments never ends.
constexpr int deepest_instance = 64;
constexpr std::int64_t most_instance_tokens = 1 << 19;

struct TemplateParameter {
    std::string name;
    Run type;  ///< empty if the parameter is itself a type
    Run fallback;
};

struct FunctionTemplate {
    std::vector<TemplateParameter> parameters;
    Run function;
    std::size_t name_at;
};

void append(Run& to, const Run& tokens) { to.insert(to.end(), tokens.begin(), tokens.end()); }

/// The items between the `<` at `open` and its `>`, and the place of that. It is 0 if there is
/// none.
std::pair<std::vector<Run>, int> between_angles(const Tokens& tokens, int open) {
    if (tokens[open + 1] == ">") return {{}, open + 1};
    std::vector<Run> items;
    int at = open;
    do {
        const int end = tokens.find(at + 1, ", > ; < && ||");
        items.push_back(tokens.range(at + 1, end));
        at = end;
    } while (tokens[at] == ",");
    const bool is_list = tokens[at] == ">" && std::ranges::none_of(items, &Run::empty);
    return {items, is_list ? at : 0};
}

class Instantiator {
public:
    explicit Instantiator(const Tokens& source) : source_(source) {}

    Tokens run() && {
        std::vector<std::pair<int, int>> others;
        for (int first = 0, end = 0; first < source_.size() - 1; first = end) {
            end = end_of(first);
            if (source_[first] == "template" && source_[first + 1] == "<") {
                define(first, end);
            } else {
                others.emplace_back(first, end);
            }
        }
        for (const auto& [first, end] : others) {
            if (source_[first] == "}" || source_[end - 1] == "{") {
                append(out_, source_.range(first, end));
            } else if (source_[first] != "template") {
                append(out_, with_calls_resolved(source_, first, end, 0));
            } else if (source_[first + 2] == "<") {
                ask_for_kernel(first + 1);
            }
        }
        out_.push_back(source_[source_.size()]);
        return {source_.label(), std::move(out_)};
    }

private:
    // The braces of `extern "C"` are items of their own.
    int end_of(int first) const {
        if (source_[first] == "extern" && source_[first + 2] == "{") return first + 3;
        const int end = source_.find(first, "; {");
        return std::min((source_[end] == "{" ? source_.closing(end) : end) + 1, source_.size() - 1);
    }

    Run made_of(const std::string& code, int line) const {
        Run tokens = lex(source_.label(), code);
        tokens.pop_back();
        for (Token& token : tokens) token.line = line;
        return tokens;
    }

    static std::string spelling_of(const Run& tokens) {
        std::string whole;
        for (const Token& token : tokens) whole += token.text + " ";
        return whole;
    }

    TemplateParameter parameter_of(const Run& item, int at) const {
        const auto equals = std::ranges::find(item, "=", &Token::text);
        if (equals - item.begin() < 2 || !equals[-1].is_word() || equals[-2] == "...")
            source_.refuse(at, "this form of a template's parameter");
        const bool is_type = item[0].is_among("typename class") && equals - item.begin() == 2;
        return {equals[-1].text, is_type ? Run() : Run(item.begin(), equals - 1),
                equals == item.end() ? Run() : Run(equals + 1, item.end())};
    }

    void define(int first, int end) {
        const auto [items, close] = between_angles(source_, first + 1);
        if (close == 0 || close >= end) source_.refuse(first, "this form of `template`");
        if (items.empty()) source_.refuse(first, "the specialisation of a `template`");
        int open = source_.find(close + 1, "( ; { =");
        while (source_[open] == "(" &&
               source_[open - 1].is_among("__launch_bounds__ __attribute__"))
            open = source_.find(source_.closing(open) + 1, "( ; { =");
        if (source_[open] != "(" || !source_[open - 1].is_word() || open - 1 <= close)
            source_.refuse(first, "a `template` that is no function");
        if (source_[end - 1] != "}") return;
        FunctionTemplate made{
            {}, source_.range(close + 1, end), static_cast<std::size_t>(open - close - 2)};
        for (const Run& item : items) made.parameters.push_back(parameter_of(item, first));
        templates_[source_[open - 1].text].push_back(std::move(made));
    }

    void ask_for_kernel(int at) {
        const auto [arguments, close] = between_angles(source_, at + 1);
        const Token& name = source_[at];
        if (close == 0 || source_[close + 1] != ";" || !templates_.contains(name.text))
            fail(source_.label(), name.line, text("`{}<...>` names no template", name.text));
        instance_of(name, arguments, file_scope_, 0, true);
    }

    /// Writes the instances that these tokens call to the output, so that they come first.
    Run with_calls_resolved(const Tokens& tokens, int first, int end, int depth,
                            int own_name = -1) {
        Run resolved;
        Constants constants = file_scope_.outside_functions();
        for (int at = first; at < end; ++at) {
            const Token& token = tokens[at];
            resolved.push_back(token);
            constants.see(tokens, at);
            if (at == own_name || !templates_.contains(token.text) ||
                tokens[at - 1].is_among(". ->"))
                continue;
            if (tokens[at + 1] == "(") refuse_deduction(token);
            if (tokens[at + 1] != "<") continue;
            const auto [arguments, close] = between_angles(tokens, at + 1);
            if (close == 0 || tokens[close + 1] != "(") continue;
            resolved.back().text = instance_of(token, arguments, constants, depth);
            // The line breaks among the arguments stay, so that later lines keep their numbers.
            for (; at < close; ++at) resolved.back().before += tokens[at + 1].before;
        }
        return resolved;
    }

    [[noreturn]] void refuse_deduction(const Token& name) const {
        refuse(source_.label(), name.line,
               text("`{0}` without exactly its template's arguments, as in `{0}<float>(x)`,",
                    name.text));
    }

    /// A number becomes a literal of its parameter's type. A type becomes one word that no local
    /// name can hide, and that can stand in a cast such as `T(1)`.
    Run value_of(const Run& type, const Run& argument, const Constants& constants, int line) {
        const auto unknown = text("the template's argument `{}`", trim(spelling_of(argument)));
        if (type.empty()) {
            const std::optional<std::string> spelled = constants.type_of(argument);
            if (!spelled) refuse(source_.label(), line, unknown);
            const auto [alias, is_new] =
                aliases_.try_emplace(*spelled, text("type_{}_frit", aliases_.size()));
            if (is_new) {
                append(out_, made_of(text(" typedef {} {};", *spelled, alias->second), line));
                file_scope_.name_type(alias->second, *spelled);
            }
            return made_of(alias->second, line);
        }
        const std::optional<std::int64_t> value = constants.value_of(argument);
        const std::string own = file_scope_.type_of(type).value_or("");
        const bool is_long = size_of_scalar(own) == 8;
        const bool is_unsigned = own.starts_with("unsigned") && size_of_scalar(own) >= 4;
        const std::int64_t most = is_long ? INT64_MAX : is_unsigned ? UINT32_MAX : INT32_MAX;
        if (!value || *value > most || *value < (is_unsigned ? 0 : -most))
            refuse(source_.label(), line, unknown);
        return made_of(text("({}{}{})", *value, is_unsigned ? "u" : "", is_long ? "l" : ""), line);
    }

    using Values = std::map<std::string, Run>;

    /// Nothing if the arguments are too few or too many. `key` gets their spellings.
    std::optional<Values> bind(const FunctionTemplate& chosen, const std::vector<Run>& arguments,
                               const Constants& constants, int line, std::string& key) {
        const std::vector<TemplateParameter>& parameters = chosen.parameters;
        if (arguments.size() > parameters.size() ||
            (arguments.size() < parameters.size() && parameters[arguments.size()].fallback.empty()))
            return std::nullopt;
        Values values;
        for (std::size_t i = 0; i < parameters.size(); ++i) {
            const Run type = substituted(parameters[i].type, values);
            const Run value = i < arguments.size()
                                  ? value_of(type, arguments[i], constants, line)
                                  : value_of(type, substituted(parameters[i].fallback, values),
                                             file_scope_, line);
            key += "," + spelling_of(value);
            values[parameters[i].name] = value;
        }
        return values;
    }

    /// Returns the name of the instance, and writes it if it is new.
    std::string instance_of(const Token& name, const std::vector<Run>& arguments,
                            const Constants& constants, int depth, bool keeps_name = false) {
        std::string key = name.text;
        std::vector<std::pair<const FunctionTemplate*, Values>> overloads;
        for (const FunctionTemplate& each : templates_.at(name.text)) {
            charge(1 + std::ssize(each.parameters), depth, name.line);
            if (auto values = bind(each, arguments, constants, name.line, key))
                overloads.emplace_back(&each, std::move(*values));
        }
        if (overloads.empty()) refuse_deduction(name);
        const auto [known, is_new] = instances_.try_emplace(
            key, keeps_name ? name.text : text("{}_{}_frit", name.text, instances_.size()));
        for (const auto& [function, values] : overloads) {
            if (is_new) write_instance(*function, values, known->second, depth, name.line);
        }
        return known->second;
    }

    void charge(std::int64_t tokens, int depth, int line) {
        written_ += tokens;
        if (depth > deepest_instance || written_ > most_instance_tokens)
            refuse(source_.label(), line, "a template with this many instances");
    }

    Run substituted(const Run& tokens, const Values& values) const {
        Run result;
        for (const Token& token : tokens) {
            const auto value = values.find(token.text);
            if (value == values.end() || (!result.empty() && result.back().is_among(". ->"))) {
                result.push_back(token);
                continue;
            }
            const std::size_t start = result.size();
            if (std::ssize(result) + std::ssize(value->second) > most_instance_tokens)
                refuse(source_.label(), token.line, "a template with instances this large");
            append(result, value->second);
            for (Token& each : std::span(result).subspan(start)) {
                each.line = token.line;
                each.before = " ";
            }
            result[start].before = token.before + " ";
        }
        return result;
    }

    void write_instance(const FunctionTemplate& chosen, const Values& values,
                        const std::string& name, int depth, int line) {
        const auto name_at = chosen.function.begin() + static_cast<std::ptrdiff_t>(chosen.name_at);
        Run function = substituted(Run(chosen.function.begin(), name_at), values);
        const int place = static_cast<int>(function.size());
        append(function, substituted(Run(name_at, chosen.function.end()), values));
        function[place].text = name;
        charge(std::ssize(function), depth, line);
        function.emplace_back();
        const Tokens tokens(source_.label(), std::move(function));
        const Run resolved = with_calls_resolved(tokens, 0, tokens.size() - 1, depth + 1, place);
        append(out_, resolved);
    }

    const Tokens& source_;
    std::map<std::string, std::vector<FunctionTemplate>> templates_;  ///< the overloads of a name
    std::map<std::string, std::string> instances_;
    std::map<std::string, std::string> aliases_;  ///< by the type
    Constants file_scope_;
    std::int64_t written_ = 0;
    Run out_;
};

}  // namespace

Tokens instantiate_templates(const Tokens& source) {
    return source.has(0, source.size(), "template") ? Instantiator(source).run() : source;
}

}  // namespace frit::cuda
