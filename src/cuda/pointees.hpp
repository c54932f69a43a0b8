#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cuda/scope.hpp"

namespace frit::cuda {

/// The memory that a pointer points to.
struct Pointee {
    Space space = Space::global;
    bool is_const = true;  ///< also when that is unknown
};

/// Infers the address spaces of the pointers in one function. A pointer takes the space of the
/// first value that it is given. If that is wrong, the driver's compiler reports an error.
class Pointees {
public:
    /// The answers use the variables that `scope` has at the time of each question.
    Pointees(const Scope& scope, const Tokens& tokens, const Statement& body);

    /// Where the first pointer in the expression that starts at `first` points.
    std::optional<Pointee> of_expression(int first) const;
    /// The space of a pointer's initialiser, or else of a later assignment, or else global.
    Space of_declared(const Declarator& pointer) const;

private:
    std::pair<int, int> steps_from(int at) const;
    bool has_address_taken(int at) const;

    const Scope& scope_;
    const Tokens& tokens_;
    std::map<std::string, std::vector<int>> assignments_;  ///< their places, by variable
};

}  // namespace frit::cuda
