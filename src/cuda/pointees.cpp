#include "cuda/pointees.hpp"

#include <algorithm>

namespace frit::cuda {
namespace {

// These bound the search, so that translation takes linear time.
constexpr int most_tokens = 256;
constexpr int most_assignments = 16;

}  // namespace

Pointees::Pointees(const Scope& scope, const Tokens& tokens, const Statement& body)
    : scope_(scope), tokens_(tokens) {
    for (int at = body.first; at < body.end; ++at) {
        if (tokens_[at + 1] == "=" && !tokens_[at - 1].is_among("* . ->")) {
            assignments_[tokens_[at].text].push_back(at);
        }
    }
}

// Returns how often the variable at `at` is dereferenced, and the place after its subscripts.
std::pair<int, int> Pointees::steps_from(int at) const {
    int steps = tokens_[at - 1] == "*" && is_unary(tokens_, at - 1) ? 1 : 0;
    int after = at + 1;
    for (; tokens_[after] == "[" && steps < most_tokens; ++steps)
        after = tokens_.closing(after) + 1;
    return {steps + (tokens_[after] == "->" ? 1 : 0), after};
}

bool Pointees::has_address_taken(int at) const {
    int before = at - 1;
    while (tokens_[before] == "(") --before;
    return tokens_[before] == "&" && is_unary(tokens_, before);
}

std::optional<Pointee> Pointees::of_expression(int first) const {
    std::optional<Pointee> of_member;
    int depth = 0;
    for (int at = first, seen = 0; seen < most_tokens && at < tokens_.size(); ++at, ++seen) {
        depth += static_cast<int>(tokens_[at].is_among("( {"));
        if (tokens_[at].is_among(") ] }") && --depth < 0) break;
        if (depth == 0 && tokens_[at].is_among(", ;")) break;
        if (tokens_[at] == "[") at = tokens_.closing(at);
        const Variable* variable = tokens_[at].is_word() ? scope_.find(tokens_[at].text) : nullptr;
        if (!variable || tokens_[at - 1].is_among(". ->")) continue;
        const auto [steps, after] = steps_from(at);
        const Pointee place{steps > 0 ? variable->target : variable->home, variable->is_const};
        if (has_address_taken(at)) return place;
        if (steps < variable->levels) return Pointee{variable->target, variable->is_const};
        if (tokens_[after].is_among(". ->") && !of_member) of_member = place;
    }
    return of_member;
}

Space Pointees::of_declared(const Declarator& pointer) const {
    if (tokens_[pointer.end] == "=") {
        if (const auto found = of_expression(pointer.end + 1)) return found->space;
    }
    const auto all = assignments_.find(tokens_[pointer.name].text);
    if (all == assignments_.end()) return Space::global;
    auto at = std::ranges::upper_bound(all->second, pointer.name);
    for (int tried = 0; at != all->second.end() && tried < most_assignments; ++at, ++tried) {
        if (const auto found = of_expression(*at + 2)) return found->space;
    }
    return Space::global;
}

}  // namespace frit::cuda
