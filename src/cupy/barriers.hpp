#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "cupy/scope.hpp"

// In CUDA a thread that has returned counts as waiting at each later `__syncthreads`. In OpenCL all
// work-items must reach the same barriers, and on a CPU one that does not corrupts memory. So where
// threads may part before a barrier they all go on, and those that would be elsewhere are idle:
// they jump over everything but the barriers. A loop runs for as long as any thread is in it.
namespace frit::cupy {

inline constexpr std::string_view barrier_word = "frit___syncthreads";

class Barriers {
public:
    /// `waiting` are the functions that reach a barrier. Make it before calls are renamed.
    Barriers(Tokens& tokens, const Statement& body, const std::set<std::string>& waiting);

    /// Rewrites a kernel's body, if its threads may part.
    void keep_together(const Meanings& meanings);
    /// For any other function: refuses what parts them.
    void check_function(const Meanings& meanings, const std::vector<const Variable*>& parameters);

private:
    /// What a thread is idle until, after a `break` and after a `continue`; 0 for a plain one.
    struct Exits {
        int loop = 0;
        int turn = 0;
    };

    bool waits(int first, int end) const;
    bool waits(const Statement& statement) const { return waits(statement.first, statement.end); }
    bool is_barrier(const Statement& statement) const;
    const Statement* early_return(const Statement& statement, bool in_waiting_loop) const;
    const Statement* parted_wait(const Statement& statement) const;
    std::string obstacle(const Statement& statement) const;
    void refuse_parted_wait(const Meanings& meanings, const std::string& circumstance);

    void surround(int first, int end, const std::string& head, const std::string& tail);
    void redirect(const Statement& statement, Exits exits, int label);
    void mask_all(std::span<const Statement> statements, Exits exits);
    void mask_branch(const Statement& branch, Exits exits);
    void mask_loop(const Statement& loop);

    Tokens& tokens_;
    const Statement& body_;
    std::vector<int> waits_;
    std::set<const Statement*> divergent_;
    int numbers_ = 0;
    bool votes_ = false;
};

}  // namespace frit::cupy
