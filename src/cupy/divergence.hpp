#pragma once

#include <set>

#include "cupy/scope.hpp"

namespace frit::cupy {

/// Whether the results of functions, and variables that a pointer can reach, count as varying.
enum class Doubt : std::uint8_t { varies, agrees };

/// The statements that the threads of a block may not all run, or not equally often. A branch or a
/// loop is among them if they may disagree on its condition. Parameters are taken to be the same
/// for all threads, unless they are among the `varying`.
std::set<const Statement*> divergent_statements(const Tokens& tokens, const Statement& body,
                                                const Meanings& meanings, Doubt doubt,
                                                const std::vector<const Variable*>& varying = {});

}  // namespace frit::cupy
