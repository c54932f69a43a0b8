#pragma once

#include <map>
#include <set>
#include <string>

#include "cuda/language/tokens.hpp"

namespace frit::cuda {

/// The names that all pieces of one program share.
struct Names {
    /// Records what a piece defines. Only a piece `at_file_scope` can define functions and
    /// constants.
    void note(const Tokens& source, bool at_file_scope);
    /// How `word` is spelled in OpenCL C, unless it is being called.
    std::string spelling(const std::string& word) const;

    std::set<std::string> types;  ///< that a cast such as `T(0)` may use
    /// The user's functions, with how many parameters their overloads have.
    std::map<std::string, std::set<std::size_t>> defined;
    std::set<std::string> own;     ///< the user's types and constants
    std::set<std::string> called;  ///< the functions of CUDA that are called
};

/// Rewrites what needs no knowledge of declarations, and refuses what has no translation.
/// `x.size()` and `x.shape()` become `frit_size_of_x` and `frit_shape_of_x`.
Tokens respell(const Tokens& source, Names& names);

}  // namespace frit::cuda
