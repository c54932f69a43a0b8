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

/// A place where threads must not part.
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
    /// Of a further overload.
    void add(const Effects& other);
    bool operator==(const Effects&) const = default;

    Causes result = 0;
    bool returns_pointer = false;
    /// By the place of each parameter that points to a thread's own memory: of what is there
    /// afterwards.
    std::map<std::size_t, Causes> written;
    std::vector<Hazard> hazards;
};

/// What the analysis of one function knows of the rest of the program.
struct Surroundings {
    /// By the names that calls have once they are resolved.
    std::map<std::string, Effects> functions;
    /// The members of structs that are arrays, and so can become pointers.
    std::set<std::string> array_members;
};

/// Finds the causes in one function's body. In doubt a cause counts, but shared or global memory is
/// taken to give all threads the same at the same address, as it does without a data race.
class Divergence {
public:
    /// A kernel's parameters are the same for all threads, so it names none.
    Divergence(const Tokens& tokens, const Statement& body, const Meanings& meanings,
               const Surroundings& surroundings, const std::vector<const Variable*>& parameters);

    /// Of whether a statement runs, and how often.
    Causes of(const Statement& statement) const { return statements_.at(&statement); }
    /// The same for the call whose name is at that place.
    Causes of_call(int at) const { return calls_.contains(at) ? calls_.at(at) : 0; }
    /// Whether a `goto` may make a loop.
    bool jumps_back() const { return jumps_back_; }
    /// Its hazards are those of the functions that it calls.
    const Effects& effects() const { return effects_; }

private:
    class Graph;

    std::map<const Statement*, Causes> statements_;
    std::map<int, Causes> calls_;
    bool jumps_back_ = false;
    Effects effects_;
};

}  // namespace frit::cuda
