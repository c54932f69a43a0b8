#include "cuda/warp_steps.hpp"

#include <map>
#include <optional>

namespace frit::cuda {
namespace {

class VolatileUses {
public:
    VolatileUses(const Tokens& tokens, const Meanings& meanings, const Barriers& barriers)
        : tokens_(tokens), meanings_(meanings), barriers_(barriers) {}

    void walk(const Statement& statement, bool in_loop);

private:
    struct Use {
        std::string subscripts;
        bool reads = false;
        bool writes = false;  ///< at a place that may differ among threads
    };

    std::optional<Use> use_at(int at) const;
    void check_reads(int first, int end);
    void note_writes(int first, int end);

    const Tokens& tokens_;
    const Meanings& meanings_;
    const Barriers& barriers_;
    /// The subscripts that were written since the last barrier.
    std::map<const Variable*, std::set<std::string>> written_;
};

auto VolatileUses::use_at(int at) const -> std::optional<Use> {
    const Variable* variable = meanings_[at];
    if (!variable || variable->target != Space::local) return std::nullopt;
    // As in `((volatile unsigned int *)all)[i]`.
    const bool is_cast = tokens_[at - 1] == ")" && tokens_[at - 2] == "*" &&
                         tokens_[at + 1] == ")" && tokens_.has(at - 6, at, "volatile");
    const int first = is_cast ? at + 2 : at + 1;
    const bool is_address = tokens_[at - 1] == "&" && may_change(tokens_, at, at);
    if (!(is_cast || variable->is_volatile) || tokens_[first] != "[" || is_address)
        return std::nullopt;
    int end = first;
    while (tokens_[end] == "[") end = tokens_.closing(end) + 1;
    Use use;
    bool is_fixed = true;
    for (int each = first; each < end; ++each) {
        use.subscripts += tokens_[each].text + " ";
        is_fixed = is_fixed && !meanings_[each] && tokens_[each].kind != Token::Kind::literal;
    }
    while (tokens_[end] == ".") end += 2;
    use.reads = tokens_[end] != "=";
    use.writes = !is_fixed && may_change(tokens_, at, end - 1);
    return use;
}

void VolatileUses::check_reads(int first, int end) {
    for (int at = first; at < end; ++at) {
        const std::optional<Use> use = use_at(at);
        if (!use || !use->reads) continue;
        const std::set<std::string>& written = written_[meanings_[at]];
        if (written.empty() || written.contains(use->subscripts)) continue;
        fail(tokens_.label(), tokens_[at].line,
             "this reads `volatile` shared memory that other threads may have written since the "
             "last `__syncthreads`, and the threads of a warp do not run in step here; put "
             "`__syncthreads()` between the steps, or drop `volatile` if each thread reads only "
             "what it wrote");
    }
}

void VolatileUses::note_writes(int first, int end) {
    for (int at = first; at < end; ++at) {
        const std::optional<Use> use = use_at(at);
        if (use && use->writes) written_[meanings_[at]].insert(use->subscripts);
    }
}

void VolatileUses::walk(const Statement& statement, bool in_loop) {
    if (statement.kind == Statement::Kind::simple) {
        if (barriers_.waits(statement)) written_.clear();
        check_reads(statement.first, statement.end);
        return note_writes(statement.first, statement.end);
    }
    // In a loop without a barrier, each write comes before the reads of the next turn.
    if (!in_loop && statement.kind == Statement::Kind::loop && !barriers_.waits(statement)) {
        note_writes(statement.first, statement.end);
        in_loop = true;
    }
    if (statement.open > 0 && tokens_[statement.first] != "do")
        check_reads(statement.open, tokens_.closing(statement.open));
    for (const Statement& each : statement.inner) walk(each, in_loop);
}

}  // namespace

void refuse_warp_steps(const Tokens& tokens, const Statement& body, const Meanings& meanings,
                       const Barriers& barriers) {
    VolatileUses(tokens, meanings, barriers).walk(body, false);
}

}  // namespace frit::cuda
