#pragma once

#include <map>
#include <string>
#include <vector>

#include "cuda/language/tokens.hpp"

namespace frit::cuda {

/// Writes out the `typedef`s that hide what the translation has to know: those of pointers
/// everywhere, and the others among the parameters of functions.
class Aliases {
public:
    void add(const std::string& name, const std::string& type);
    /// Only a piece `at_file_scope` has functions.
    Tokens write_out(const Tokens& source, bool at_file_scope);

private:
    using Type = std::vector<std::string>;

    bool define(const Tokens& source, int first, int end, bool at_file_scope);

    std::map<std::string, Type> plain_;
    std::map<std::string, Type> pointers_;
};

}  // namespace frit::cuda
