#pragma once

#include <map>
#include <string>
#include <vector>

#include "cuda/language/tokens.hpp"

namespace frit::cuda {

/// Expands the `typedef`s that hide what the translation must know. Those of pointers are expanded
/// everywhere, and the others in the parameters of functions.
class Aliases {
public:
    void add(const std::string& name, const std::string& type);
    /// Returns `source` with the aliases expanded. Only source `at_file_scope` can define
    /// functions.
    Tokens write_out(const Tokens& source, bool at_file_scope);

private:
    using Type = std::vector<std::string>;

    bool define(const Tokens& source, int first, int end, bool at_file_scope);

    std::map<std::string, Type> plain_;
    std::map<std::string, Type> pointers_;
};

}  // namespace frit::cuda
