#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "cuda/scope.hpp"

namespace frit::cuda {

/// What can make a value, or whether a statement runs, differ among the threads of a block: a bit
/// for the thread's index, and one for each parameter of the function.
using Causes = std::uint64_t;

inline constexpr Causes by_thread = 1;

/// A place where threads must not diverge.
struct Hazard {
    Causes causes = 0;
    int line = 0;
    std::string construct;

    bool operator==(const Hazard&) const = default;
};

/// What a caller must know of a function.
struct Effects {
    /// Keeps only the first hazard for each cause.
    void add(const Hazard& hazard);
    /// Merges in the effects of a further overload.
    void add(const Effects& other);
    bool operator==(const Effects&) const = default;

    Causes result = 0;
    bool returns_pointer = false;
    /// For each parameter that points to a thread's private memory, by its position: what that
    /// memory depends on after the call.
    std::map<std::size_t, Causes> written;
    std::vector<Hazard> hazards;
};

/// What the analysis of one function knows of the rest of the program.
struct Surroundings {
    /// The keys are the names that calls have once they are resolved.
    std::map<std::string, Effects> functions;
    /// The members of structs that are arrays, and so can become pointers.
    std::set<std::string> array_members;
};

/// Finds what may make threads diverge in one function's body. A doubtful cause counts. But shared
/// or global memory is assumed to give all threads the same value at the same address, as it does
/// without a data race.
class Divergence {
public:
    /// Pass no `parameters` for a kernel, since its arguments are the same for all threads.
    Divergence(const Tokens& tokens, const Statement& body, const Meanings& meanings,
               const Surroundings& surroundings, const std::vector<const Variable*>& parameters);

    /// What decides whether a statement runs, and how often.
    Causes of(const Statement& statement) const { return statements_.at(&statement); }
    /// What decides whether the call runs whose name is at `at`.
    Causes of_call(int at) const { return calls_.contains(at) ? calls_.at(at) : 0; }
    /// Whether a `goto` may make a loop.
    bool jumps_back() const { return jumps_back_; }
    /// The function's effects. They include only the hazards of the functions that it calls.
    const Effects& effects() const { return effects_; }

private:
    class Graph;

    std::map<const Statement*, Causes> statements_;
    std::map<int, Causes> calls_;
    bool jumps_back_ = false;
    Effects effects_;
};

}  // namespace frit::cuda
