#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "cuda/divergence.hpp"

// In CUDA a thread that has returned counts as waiting at each later `__syncthreads`. In OpenCL all
// work-items must reach the same barriers, and on a CPU one that does not corrupts memory. So where
// threads may diverge before a barrier, they all continue. Those that would be elsewhere are idle,
// and jump over everything but the barriers. A loop runs for as long as any thread is in it.
namespace frit::cuda {

inline constexpr std::string_view barrier_word = "frit___syncthreads";

class Barriers {
public:
    /// `waiting` names the functions that reach a barrier. Construct this before calls are renamed.
    Barriers(Tokens& tokens, const Statement& body, const std::set<std::string>& waiting);

    bool any() const { return !waits_.empty(); }
    bool waits(const Statement& statement) const { return waits(statement.first, statement.end); }

    /// Rewrites a kernel's body if its threads may diverge. Throws if that cannot be done.
    void keep_together(const Divergence& divergence);
    /// Threads must not diverge in a function that is not a kernel. This adds the places where they
    /// might to its `effects`.
    void add_hazards(const Divergence& divergence, Effects& effects) const;

private:
    /// The numbers of the places where an idle thread resumes after a `break` and after a
    /// `continue`. With 0 the statement stays as it is.
    struct Exits {
        int loop = 0;
        int turn = 0;
    };

    bool waits(int first, int end) const;
    bool is_barrier(const Statement& statement) const;
    void find_early_returns(const Statement& statement, bool in_waiting_loop,
                            std::vector<const Statement*>& found) const;
    std::vector<const Statement*> early_returns(const Divergence& divergence) const;
    std::string obstacle(const Statement& statement) const;

    void surround(int first, int end, const std::string& head, const std::string& tail);
    void redirect(const Statement& statement, Exits exits, int label);
    void mask_all(std::span<const Statement> statements, Exits exits);
    void mask_branch(const Statement& branch, Exits exits);
    void mask_loop(const Statement& loop);

    Tokens& tokens_;
    const Statement& body_;
    std::vector<int> waits_;
    int numbers_ = 0;
    bool votes_ = false;
};

/// Throws for the first hazard that depends on one of `causes`.
void refuse_hazards(const std::string& label, const Effects& effects, Causes causes);

}  // namespace frit::cuda
