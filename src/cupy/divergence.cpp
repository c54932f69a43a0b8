#include "cupy/divergence.hpp"

#include <algorithm>

namespace frit::cupy {
namespace {

using StatementKind = Statement::Kind;

/// What varies with what: statements, their clauses, and variables.
class Graph {
public:
    Graph(const Tokens& tokens, const Meanings& meanings, Doubt doubt)
        : tokens_(tokens), meanings_(meanings), doubt_(doubt) {}

    /// Null stands for the thread's index.
    void add_edge(const void* from, const void* to) { edges_[from].push_back(to); }
    void add(const Statement& statement, const Statement* loop, const Statement* broken);
    std::set<const Statement*> varying_statements();

private:
    bool is_unknown_call(int at) const;
    void add_use(const void* clause, int at);
    void add_clause(const void* clause, int first, int end);

    const Tokens& tokens_;
    const Meanings& meanings_;
    Doubt doubt_;
    std::map<const void*, std::vector<const void*>> edges_;
    std::vector<const Statement*> statements_;
};

// CUDA's functions have the prefix, and of those only the atomic ones give each thread its own.
bool Graph::is_unknown_call(int at) const {
    const Token& token = tokens_[at];
    if (!token.is_word() || tokens_[at + 1] != "(" || token.is_among("sizeof return")) return false;
    return !token.text.starts_with("frit_") || token.text.starts_with("frit_atomic");
}

void Graph::add_use(const void* clause, int at) {
    const Variable* variable = meanings_[at];
    if (!variable || variable->home != Space::private_) return;
    add_edge(variable, clause);
    const bool is_element = variable->levels > 0 && tokens_[at + 1].is_among("[ ->");
    const bool changes = !is_element && may_change(tokens_, at, at);
    if (changes) add_edge(clause, variable);
    if (doubt_ == Doubt::agrees) return;
    int before = at - 1;
    while (tokens_[before] == "(") --before;
    if ((changes && tokens_[before] == "&") || tokens_[at + 1] == "." ||
        (variable->levels > 0 && variable->target == Space::private_)) {
        add_edge(nullptr, variable);
    }
}

void Graph::add_clause(const void* clause, int first, int end) {
    for (int at = first; at < end; ++at) {
        if (tokens_[at].text.starts_with("((uint)get_local_id")) add_edge(nullptr, clause);
        if (is_unknown_call(at)) {
            if (doubt_ == Doubt::agrees) at = tokens_.closing(at + 1);
            if (doubt_ == Doubt::varies) add_edge(nullptr, clause);
        }
        add_use(clause, at);
    }
}

// `loop` is what a `continue` belongs to, and `broken` what a `break` does.
void Graph::add(const Statement& statement, const Statement* loop, const Statement* broken) {
    statements_.push_back(&statement);
    if (statement.kind == StatementKind::simple) {
        for (int at = statement.first, end = 0; at < statement.end; at = end + 1) {
            end = std::min(tokens_.find(at, ", ;"), statement.end);
            add_edge(&statement, &tokens_[at]);
            add_clause(&tokens_[at], at, end);
        }
        if (tokens_[statement.first] == "continue" && loop) add_edge(&statement, loop);
        if (tokens_[statement.first] == "break" && broken) add_edge(&statement, broken);
    }
    if (statement.open > 0) {
        add_clause(&statement, statement.open + 1, tokens_.closing(statement.open));
    }
    if (statement.kind == StatementKind::loop) loop = &statement;
    if (statement.kind == StatementKind::loop || statement.kind == StatementKind::choice)
        broken = &statement;
    for (const Statement& each : statement.inner) {
        add_edge(&statement, &each);
        add(each, loop, broken);
    }
}

std::set<const Statement*> Graph::varying_statements() {
    std::set<const void*> reached;
    for (std::vector<const void*> open{nullptr}; !open.empty();) {
        const void* from = open.back();
        open.pop_back();
        for (const void* to : edges_[from]) {
            if (reached.insert(to).second) open.push_back(to);
        }
    }
    std::erase_if(statements_, [&](const Statement* each) { return !reached.contains(each); });
    return {statements_.begin(), statements_.end()};
}

}  // namespace

std::set<const Statement*> divergent_statements(const Tokens& tokens, const Statement& body,
                                                const Meanings& meanings, Doubt doubt,
                                                const std::vector<const Variable*>& varying) {
    Graph graph(tokens, meanings, doubt);
    for (const Variable* variable : varying) graph.add_edge(nullptr, variable);
    // A jump can take a thread anywhere.
    if (doubt == Doubt::varies && tokens.has(body.first, body.end, "goto")) {
        for (const Statement& each : body.inner) {
            if (each.kind != StatementKind::simple) graph.add_edge(nullptr, &each);
        }
    }
    graph.add(body, nullptr, nullptr);
    return graph.varying_statements();
}

}  // namespace frit::cupy
