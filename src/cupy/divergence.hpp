#pragma once

#include <set>

#include "cupy/scope.hpp"

namespace frit::cupy {

/// The statements that the threads of a block may not all run, or not equally often. A branch or a
/// loop is among them if they may disagree on its condition. In doubt a statement counts. The
/// parameters of a kernel are the same for all threads, and those of other functions need not be.
std::set<const Statement*> divergent_statements(const Tokens& tokens, const Statement& body,
                                                const Meanings& meanings,
                                                const std::vector<const Variable*>& varying);

}  // namespace frit::cupy
