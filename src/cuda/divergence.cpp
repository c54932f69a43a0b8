#include "cuda/divergence.hpp"

#include <algorithm>
#include <utility>

#include "cuda/language/vocabulary.hpp"

namespace frit::cuda {
namespace {

using StatementKind = Statement::Kind;

// Following a jump takes a pass over the statements.
constexpr std::size_t most_followed_jumps = 64;

// The parameters from the 63rd on share a bit.
Causes by_parameter(std::size_t place) { return Causes{2} << std::min<std::size_t>(place, 62); }

/// A variable with the stars, subscripts and members around it.
struct Path {
    Path(const Tokens& tokens, int name) : first(name), last(name) {
        while (true) {
            if (tokens[last + 1] == "[") {
                last = tokens.closing(last + 1);
                ++steps;
                --member_levels;
            } else if (tokens[last + 1].is_among(". ->")) {
                steps += tokens[last + 1] == "->" ? 1 : 0;
                member = last += 2;
                member_levels = 1;
            } else if (tokens[first - 1] == "*" && is_unary(tokens, first - 1)) {
                --first;
                ++steps;
            } else if (tokens[first - 1] == "(" && tokens[last + 1] == ")" &&
                       !tokens[first - 2].is_word()) {
                --first;
                ++last;
            } else {
                return;
            }
        }
    }

    int first;
    int last;
    int steps = 0;          ///< through pointers and arrays
    int member = -1;        ///< the last one
    int member_levels = 0;  ///< 1 while no subscript has followed it
};

}  // namespace

void Effects::add(const Hazard& hazard) {
    Causes known = 0;
    for (const Hazard& each : hazards) known |= each.causes;
    if (hazard.causes & ~known) hazards.push_back(hazard);
}

void Effects::add(const Effects& other) {
    result |= other.result;
    returns_pointer = returns_pointer || other.returns_pointer;
    for (const auto& [place, causes] : other.written) written[place] |= causes;
    for (const Hazard& hazard : other.hazards) add(hazard);
}

/// A graph of which statements, subexpressions and variables depend on which. A pointer to a
/// thread's private memory has edges both ways with what it is made from, so a write reaches all
/// its aliases.
class Divergence::Graph {
public:
    Graph(const Tokens& tokens, const Meanings& meanings, const Surroundings& surroundings)
        : tokens_(tokens), meanings_(meanings), surroundings_(surroundings) {}

    void fill(Divergence& found, const Statement& body,
              const std::vector<const Variable*>& parameters);

private:
    enum class Node : std::size_t {};

    /// What decides whether an expression is evaluated, and the value of all that surrounds it.
    struct Context {
        Node guard;
        Node whole;
    };

    Node add_node(std::initializer_list<Node> sources = {});
    void add_edge(Node from, Node to) { edges_[static_cast<std::size_t>(from)].push_back(to); }
    Causes& causes(Node node) { return causes_[static_cast<std::size_t>(node)]; }
    Node node_of(const Variable* variable);

    bool is_changed(const Variable& variable, int at) const;
    void add_use(int at, Node operand, Node whole);
    Node add_call(int at, const Effects& callee, Context context);
    Node add_expression(int first, int end, Context context);
    Node add_clauses(int first, int end, Node guard);
    void add_heading(const Statement& statement, Node own, Node outer);
    void add(const Statement& statement, Node outer, Node loop, Node broken);
    bool add_jumps(const Statement& body);
    void spread();

    const Tokens& tokens_;
    const Meanings& meanings_;
    const Surroundings& surroundings_;
    std::vector<std::vector<Node>> edges_;
    std::vector<Causes> causes_;
    const Node thread_ = add_node();
    const Node result_ = add_node();
    const Node exits_ = add_node();  ///< which `return` a thread takes
    std::map<const Variable*, Node> variables_;
    std::map<const Statement*, Node> statements_;
    std::map<int, Node> calls_;
    std::vector<std::pair<Node, const Hazard*>> hazards_;
    std::vector<const Statement*> jumps_;
    std::map<std::string, int> labels_;
};

auto Divergence::Graph::add_node(std::initializer_list<Node> sources) -> Node {
    const Node node{edges_.size()};
    edges_.emplace_back();
    causes_.push_back(0);
    for (const Node source : sources) add_edge(source, node);
    return node;
}

auto Divergence::Graph::node_of(const Variable* variable) -> Node {
    const auto known = variables_.find(variable);
    return known != variables_.end() ? known->second : variables_[variable] = add_node();
}

// Whether the use at `at` changes the variable, or makes a pointer through which it may change.
bool Divergence::Graph::is_changed(const Variable& variable, int at) const {
    const bool is_element = variable.levels > 0 && tokens_[at + 1].is_among("[ ->");
    if (!is_element && may_change(tokens_, at, at)) return true;
    const Path path(tokens_, at);
    const bool is_pointer = path.steps < variable.levels;
    const bool is_written = may_change(tokens_, path.first, path.last);
    if (variable.levels > 0 && variable.target != Space::private_) return is_pointer && is_written;
    const bool is_array_member =
        path.member >= 0 && surroundings_.array_members.contains(tokens_[path.member].text);
    return is_written || is_pointer || (is_array_member && path.member_levels > 0);
}

void Divergence::Graph::add_use(int at, Node operand, Node whole) {
    const Variable* variable = meanings_[at];
    if (!variable || variable->home != Space::private_) return;
    add_edge(node_of(variable), operand);
    if (is_changed(*variable, at)) add_edge(whole, node_of(variable));
}

auto Divergence::Graph::add_call(int at, const Effects& callee, Context context) -> Node {
    std::vector<Node> arguments;
    for (const int first : tokens_.items(at + 1)) {
        const Node own = arguments.emplace_back(add_node());
        add_edge(add_expression(first, tokens_.find(first, ","), {context.guard, own}), own);
    }
    const auto caused = [&](Causes by) {
        const Node node = add_node();
        if (by & by_thread) add_edge(thread_, node);
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            if (by & by_parameter(i)) add_edge(arguments[i], node);
        }
        return node;
    };
    for (const auto& [place, by] : callee.written) {
        if (place >= arguments.size()) break;
        add_edge(caused(by), arguments[place]);
        if (callee.returns_pointer) add_edge(context.whole, arguments[place]);
    }
    for (const Hazard& hazard : callee.hazards)
        hazards_.emplace_back(caused(hazard.causes), &hazard);
    return caused(callee.result);
}

// Returns the node of its value.
auto Divergence::Graph::add_expression(int first, int end, Context context) -> Node {
    const Node value = add_node({context.guard});
    Node operand = add_node();
    const auto start_operand = [&] {
        add_edge(operand, value);
        operand = add_node();
    };
    for (int at = first; at < end; ++at) {
        const Token& token = tokens_[at];
        if (token.is_among("sizeof __attribute__")) {
            at = tokens_[at + 1] == "(" ? tokens_.closing(at + 1) : at + 1;
        } else if (token.is_among("( [ {")) {
            add_edge(add_expression(at + 1, tokens_.closing(at), context), operand);
            at = tokens_.closing(at);
        } else if (token.is_among("&& ||") || token.text.ends_with('?')) {
            context.guard = add_node({context.guard, operand});
            start_operand();
        } else if (token.is_among("= += -= *= /= %= &= |= ^= <<= >>= ,")) {
            start_operand();
        } else if (token.text.starts_with("((uint)get_local_id")) {
            add_edge(thread_, operand);
        } else if (!token.is_word() || tokens_[at + 1] != "(" || token == "return" ||
                   is_scalar_type(token.text)) {
            add_use(at, operand, context.whole);
        } else {
            calls_[at] = context.guard;
            const auto callee = surroundings_.functions.find(token.text);
            const bool is_known = callee != surroundings_.functions.end();
            // CUDA's functions have this prefix. Of them, only the atomic ones give each thread a
            // different result.
            if (token.text.starts_with("frit_") ? token.text.starts_with("frit_atomic") : !is_known)
                add_edge(thread_, operand);
            if (!is_known) continue;
            add_edge(add_call(at, callee->second, context), operand);
            at = tokens_.closing(at + 1);
        }
    }
    add_edge(operand, value);
    return value;
}

// Clauses that commas separate do not affect each other, as in `int t = threadIdx.x, n = 4`.
auto Divergence::Graph::add_clauses(int first, int end, Node guard) -> Node {
    const Node all = add_node();
    for (int at = first, last = 0; at < end; at = last + 1) {
        last = std::min(tokens_.find(at, ", ;"), end);
        const Node whole = add_node();
        add_edge(add_expression(at, last, {guard, whole}), whole);
        add_edge(whole, all);
    }
    return all;
}

// A loop's condition decides how often it is itself evaluated, and a branch's does not.
void Divergence::Graph::add_heading(const Statement& statement, Node own, Node outer) {
    int first = statement.open + 1;
    int end = tokens_.closing(statement.open);
    if (tokens_[statement.first] == "for") {
        const int start = tokens_.find(first, ";");
        const int step = tokens_.find(start + 1, ";");
        add_clauses(first, start, outer);
        add_clauses(step + 1, end, own);
        first = start + 1;
        end = step;
    }
    add_edge(add_clauses(first, end, statement.kind == StatementKind::loop ? own : outer), own);
}

// `loop` is what a `continue` belongs to, and `broken` what a `break` does.
void Divergence::Graph::add(const Statement& statement, Node outer, Node loop, Node broken) {
    const Node reached = statements_[&statement] = add_node({outer});
    const Token& word = tokens_[statement.first];
    if (statement.kind == StatementKind::label) labels_[word.text] = statement.first;
    if (statement.kind == StatementKind::simple) {
        const Node value = add_clauses(statement.first, statement.end, reached);
        if (word == "continue") add_edge(reached, loop);
        if (word == "break") add_edge(reached, broken);
        if (word == "goto") jumps_.push_back(&statement);
        if (word == "return") {
            add_edge(value, result_);
            add_edge(reached, exits_);
        }
    }
    const Node inside = add_node({reached});
    if (statement.open > 0) add_heading(statement, inside, reached);
    if (statement.kind == StatementKind::loop) loop = inside;
    if (statement.kind == StatementKind::loop || statement.kind == StatementKind::choice)
        broken = inside;
    for (const Statement& each : statement.inner) add(each, inside, loop, broken);
}

// A `goto` decides whether the statements between it and its label run. Returns whether any `goto`
// may jump backwards.
bool Divergence::Graph::add_jumps(const Statement& body) {
    bool goes_back = false;
    for (const Statement* jump : jumps_) {
        const auto label = labels_.find(tokens_[jump->first + 1].text);
        goes_back = goes_back || label == labels_.end() || label->second < jump->first;
        if (label == labels_.end() || jumps_.size() > most_followed_jumps) {
            add_edge(statements_[jump], statements_[&body]);
            continue;
        }
        const int first = std::min(jump->first, label->second);
        const int last = std::max(jump->first, label->second);
        for (const Statement* around = &body; around;) {
            const std::vector<Statement>& all = std::exchange(around, nullptr)->inner;
            for (const Statement& each : all) {
                if (each.end <= first || each.first > last) continue;
                if (each.first <= first && each.end > last) {
                    around = &each;
                } else {
                    add_edge(statements_[jump], statements_[&each]);
                }
            }
        }
    }
    return goes_back;
}

void Divergence::Graph::spread() {
    std::vector<Node> open;
    for (std::size_t i = 0; i < causes_.size(); ++i) {
        if (causes_[i] != 0) open.push_back(Node{i});
    }
    while (!open.empty()) {
        const Node from = open.back();
        open.pop_back();
        for (const Node to : edges_[static_cast<std::size_t>(from)]) {
            if (causes(from) & ~causes(to)) open.push_back(to);
            causes(to) |= causes(from);
        }
    }
}

void Divergence::Graph::fill(Divergence& found, const Statement& body,
                             const std::vector<const Variable*>& parameters) {
    const Node nothing = add_node();
    add(body, add_node(), nothing, nothing);
    found.jumps_back_ = add_jumps(body);
    causes(thread_) = by_thread;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        const Node parameter = node_of(parameters[i]);
        causes(parameter) = by_parameter(i);
    }
    spread();

    for (const auto& [statement, node] : statements_) found.statements_[statement] = causes(node);
    for (const auto& [at, node] : calls_) found.calls_[at] = causes(node);
    Effects& effects = found.effects_;
    effects.result = causes(result_);
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        if (parameters[i]->levels == 0 || parameters[i]->target != Space::private_) continue;
        effects.written[i] = causes(variables_.at(parameters[i])) | causes(exits_);
    }
    for (const auto& [node, hazard] : hazards_)
        effects.add(Hazard{causes(node), hazard->line, hazard->construct});
}

Divergence::Divergence(const Tokens& tokens, const Statement& body, const Meanings& meanings,
                       const Surroundings& surroundings,
                       const std::vector<const Variable*>& parameters) {
    Graph(tokens, meanings, surroundings).fill(*this, body, parameters);
}

}  // namespace frit::cuda
