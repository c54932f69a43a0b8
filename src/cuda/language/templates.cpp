#include "cuda/language/templates.hpp"

#include <algorithm>
#include <map>
#include <span>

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
            if (source_[first] != "template") {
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
        write_instances(name, arguments, name.text, 0);
    }

    /// Writes the instances that these tokens call to the output, so that they come first.
    Run with_calls_resolved(const Tokens& tokens, int first, int end, int depth,
                            int own_name = -1) {
        Run resolved;
        for (int at = first; at < end; ++at) {
            const Token& token = tokens[at];
            resolved.push_back(token);
            if (at == own_name || !templates_.contains(token.text) ||
                tokens[at - 1].is_among(". ->"))
                continue;
            if (tokens[at + 1] == "(") refuse_deduction(token);
            if (tokens[at + 1] != "<") continue;
            const auto [arguments, close] = between_angles(tokens, at + 1);
            if (close == 0 || tokens[close + 1] != "(") continue;
            resolved.back().text = instance_of(token, arguments, depth);
            // The line breaks among the arguments stay, so that later lines keep their numbers.
            for (; at < close; ++at) resolved.back().before += tokens[at + 1].before;
        }
        return resolved;
    }

    [[noreturn]] void refuse_deduction(const Token& name) const {
        refuse(source_.label(), name.line,
               text("`{0}` without all of its template's arguments, as in `{0}<float>(x)`,",
                    name.text));
    }

    std::string instance_of(const Token& name, const std::vector<Run>& arguments, int depth) {
        std::string key = name.text;
        for (const Run& argument : arguments) key += "," + spelling_of(argument);
        const auto [known, is_new] =
            instances_.try_emplace(key, text("{}_{}_frit", name.text, instances_.size()));
        if (is_new) write_instances(name, arguments, known->second, depth);
        return known->second;
    }

    /// A type becomes one word, so that it can stand in a cast such as `T(1)`.
    Run value_of(const TemplateParameter& parameter, const Run& argument, int line) {
        const std::string given = spelling_of(argument);
        written_ += std::ssize(argument);
        if (!parameter.type.empty())
            return made_of(text("(({})({}))", spelling_of(parameter.type), given), line);
        if (argument.size() == 1 && argument[0] != "unsigned") return argument;
        const std::string alias = text("type_{}_frit", aliases_++);
        append(out_, made_of(text(" typedef {} {};", given, alias), line));
        return made_of(alias, line);
    }

    Run substituted(const Run& tokens, const std::map<std::string, Run>& values) const {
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

    void write_instances(const Token& name, const std::vector<Run>& arguments,
                         const std::string& own_name, int depth) {
        for (const FunctionTemplate& each : templates_.at(name.text)) {
            if (arguments.size() > each.parameters.size())
                fail(source_.label(), name.line, text("too many arguments for `{}`", name.text));
            std::map<std::string, Run> values;
            for (std::size_t i = 0; i < each.parameters.size(); ++i) {
                TemplateParameter parameter = each.parameters[i];
                if (i >= arguments.size() && parameter.fallback.empty()) refuse_deduction(name);
                parameter.type = substituted(parameter.type, values);
                values[parameter.name] = value_of(
                    parameter,
                    i < arguments.size() ? arguments[i] : substituted(parameter.fallback, values),
                    name.line);
            }
            const auto name_at = each.function.begin() + static_cast<std::ptrdiff_t>(each.name_at);
            Run function = substituted(Run(each.function.begin(), name_at), values);
            const int place = static_cast<int>(function.size());
            append(function, substituted(Run(name_at, each.function.end()), values));
            function[place].text = own_name;
            written_ += std::ssize(function);
            if (depth > deepest_instance || written_ > most_instance_tokens)
                refuse(source_.label(), name.line, "a template with this many instances");
            function.emplace_back();
            const Tokens tokens(source_.label(), std::move(function));
            const Run resolved =
                with_calls_resolved(tokens, 0, tokens.size() - 1, depth + 1, place);
            append(out_, resolved);
        }
    }

    const Tokens& source_;
    std::map<std::string, std::vector<FunctionTemplate>> templates_;  ///< the overloads of a name
    std::map<std::string, std::string> instances_;
    int aliases_ = 0;
    std::int64_t written_ = 0;
    Run out_;
};

}  // namespace

Tokens instantiate_templates(const Tokens& source) {
    return source.has(0, source.size(), "template") ? Instantiator(source).run() : source;
}

}  // namespace frit::cuda
