#include "cuda/barriers.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace frit::cuda {
namespace {

using StatementKind = Statement::Kind;

constexpr int for_good = -1;

}  // namespace

Barriers::Barriers(Tokens& tokens, const Statement& body, const std::set<std::string>& waiting)
    : tokens_(tokens), body_(body) {
    for (int at = body.first; at < body.end; ++at) {
        if (tokens[at + 1] == "(" && waiting.contains(tokens[at].text)) waits_.push_back(at);
    }
}

bool Barriers::waits(int first, int end) const {
    const auto next = std::ranges::lower_bound(waits_, first);
    return next != waits_.end() && *next < end;
}

bool Barriers::is_barrier(const Statement& statement) const {
    return tokens_[statement.first] == barrier_word && statement.end == statement.first + 4;
}

void Barriers::find_early_returns(const Statement& statement, bool in_waiting_loop,
                                  std::vector<const Statement*>& found) const {
    if (statement.kind == StatementKind::simple && tokens_[statement.first] == "return" &&
        (in_waiting_loop || waits(statement.end, body_.end))) {
        found.push_back(&statement);
    }
    in_waiting_loop =
        in_waiting_loop || (statement.kind == StatementKind::loop && waits(statement));
    for (const Statement& each : statement.inner) find_early_returns(each, in_waiting_loop, found);
}

// The `return` statements that a barrier may follow.
std::vector<const Statement*> Barriers::early_returns(const Divergence& divergence) const {
    std::vector<const Statement*> found;
    find_early_returns(body_, any() && divergence.jumps_back(), found);
    return found;
}

// Names a construct in `statement` that idle threads cannot be taken through; empty if there is
// none.
std::string Barriers::obstacle(const Statement& statement) const {
    const Token& word = tokens_[statement.first];
    const auto named = [&](std::string_view what) {
        return text("{} in line {}", what, word.line);
    };
    if (word == "goto") return named("the `goto`");
    if (word == "return" && statement.end > statement.first + 2) return named("the value returned");
    if (statement.kind == StatementKind::choice && waits(statement)) return named("the `switch`");
    const bool calls =
        statement.kind == StatementKind::simple
            ? waits(statement) && !is_barrier(statement)
            : statement.open > 0 && waits(statement.open, tokens_.closing(statement.open));
    if (calls) return named("the call");
    for (const Statement& each : statement.inner) {
        if (std::string found = obstacle(each); !found.empty()) return found;
    }
    return "";
}

// Call this for inner statements first, so that the outer text ends up outside.
void Barriers::surround(int first, int end, const std::string& head, const std::string& tail) {
    tokens_[first].before.insert(0, " " + head + " ");
    tokens_[end - 1].text += " " + tail + " ";
}

// Within a run of statements without barriers, turns each `return`, `break` or `continue` that
// leaves the run into a jump to its end.
void Barriers::redirect(const Statement& statement, Exits exits, int label) {
    Token& word = tokens_[statement.first];
    const int until = word == "return"     ? for_good
                      : word == "break"    ? exits.loop
                      : word == "continue" ? exits.turn
                                           : 0;
    if (until != 0) {
        word.text = text("goto frit_skip{}", label);
        surround(statement.first, statement.end, text("{{ frit_idle = {};", until), "}");
    }
    if (statement.kind == StatementKind::loop) exits = {};
    if (statement.kind == StatementKind::choice) exits.loop = 0;
    for (const Statement& each : statement.inner) redirect(each, exits, label);
}

// C lets a jump pass declarations, so their scopes stay as they are.
void Barriers::mask_all(std::span<const Statement> statements, Exits exits) {
    for (auto next = statements.begin(); next != statements.end();) {
        const Statement& first = *next;
        if (waits(first)) {
            if (first.kind == StatementKind::block) mask_all(first.inner, exits);
            if (first.kind == StatementKind::branch) mask_branch(first, exits);
            if (first.kind == StatementKind::loop) mask_loop(first);
            ++next;
            continue;
        }
        const int label = ++numbers_;
        for (; next != statements.end() && !waits(*next); ++next) redirect(*next, exits, label);
        surround(first.first, next[-1].end, text("if (frit_idle) goto frit_skip{};", label),
                 text("frit_skip{}:;", label));
    }
}

// All threads go through both sides, and are idle on the side that they would not take.
void Barriers::mask_branch(const Statement& branch, Exits exits) {
    const int number = ++numbers_;
    for (const Statement& side : branch.inner) {
        mask_all({&side, 1}, exits);
        surround(side.first, side.end, "{", "}");
    }
    tokens_[branch.first].text = "if (!frit_idle && !";
    tokens_[tokens_.closing(branch.open)].text = text(")) frit_idle = {};", number);
    if (branch.inner.size() > 1) {
        tokens_[branch.inner[0].end].text = text("FRIT_SWAP({});", number);
    }
    surround(branch.first, branch.end, "{", text("FRIT_WAKE({}); }}", number));
}

void Barriers::mask_loop(const Statement& loop) {
    const Exits exits{++numbers_, ++numbers_};
    const Statement& body = loop.inner[0];
    int first = loop.open;  // the condition stands between these two
    int last = tokens_.closing(loop.open);
    mask_all({&body, 1}, exits);
    surround(body.first, body.end, "{", text("FRIT_WAKE({}); }}", exits.turn));
    Token& word = tokens_[loop.first];
    if (word == "for") {
        const int close = last;
        first = tokens_.find(first + 1, ";");
        last = tokens_.find(first + 1, ";");
        word.text = text("if (frit_idle) goto frit_skip{};", exits.loop);
        tokens_[loop.open].text.clear();
        tokens_[first].text = text("; frit_skip{}: for (;", exits.loop);
        if (last == first + 1) tokens_[last].before += "1";
        if (close > last + 1) surround(last + 1, close, "frit_idle ? (void)0 : (void)(", ")");
    }
    tokens_[first].text += " FRIT_GOES_ON(" + std::to_string(exits.loop) + ", (";
    tokens_[last].before += "))";
    word.unroll = -1;
    surround(loop.first, loop.end, "{", text("FRIT_WAKE({}); }}", exits.loop));
    votes_ = true;
}

void Barriers::keep_together(const Divergence& divergence) {
    std::vector<const Statement*> returns = early_returns(divergence);
    std::erase_if(returns, [&](const Statement* each) { return divergence.of(*each) == 0; });
    const auto parted =
        std::ranges::find_if(waits_, [&](int at) { return divergence.of_call(at) != 0; });
    const int parting = std::min(returns.empty() ? body_.end : returns[0]->first,
                                 parted == waits_.end() ? body_.end : *parted);
    const std::span<const Statement> rest(
        std::ranges::upper_bound(body_.inner, parting, {}, &Statement::end), body_.inner.end());
    for (const Statement& each : rest) {
        const std::string found = obstacle(each);
        if (found.empty()) continue;
        if (!returns.empty()) {
            tokens_.refuse(
                returns[0]->first,
                text("a `return` of some threads before `__syncthreads`, with {},", found));
        }
        tokens_.refuse(*parted,
                       text("`__syncthreads` under a condition on `threadIdx`, with {},", found));
    }
    // A jump from further up would bypass the code that makes threads idle.
    const bool is_jumped_into = !rest.empty() && divergence.of(rest[0]) != 0;
    if (is_jumped_into) tokens_.refuse(parting, "a `goto` of some threads past `__syncthreads`");
    refuse_hazards(tokens_.label(), divergence.effects(), by_thread);
    if (rest.empty()) return;
    mask_all(rest, {});
    tokens_[body_.first - 1].text += votes_ ? " FRIT_IDLE FRIT_VOTE" : " FRIT_IDLE";
}

void Barriers::add_hazards(const Divergence& divergence, Effects& effects) const {
    for (const Statement* each : early_returns(divergence)) {
        effects.add(Hazard{divergence.of(*each), tokens_[each->first].line,
                           "a `return` before `__syncthreads` in a `__device__` function"});
    }
    for (const int at : waits_) {
        effects.add(Hazard{
            divergence.of_call(at), tokens_[at].line,
            "`__syncthreads` under a condition on `threadIdx`, in a `__device__` function,"});
    }
}

void refuse_hazards(const std::string& label, const Effects& effects, Causes causes) {
    for (const Hazard& hazard : effects.hazards) {
        if (hazard.causes & causes) refuse(label, hazard.line, hazard.construct);
    }
}

}  // namespace frit::cuda
