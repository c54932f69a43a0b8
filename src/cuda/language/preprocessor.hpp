#pragma once

#include <string>
#include <vector>

#include "cuda/language/macros.hpp"

namespace frit::cuda {

/// C's preprocessor, with the macros of CUDA's compiler. It runs before the translation, which has
/// to see what macros hide and must not see dead branches.
class Preprocessor {
public:
    /// Of a compiler's options it takes `-D` and `-U`.
    explicit Preprocessor(const std::vector<std::string>& options);

    /// Tokens stay on their lines. Macros hold for later pieces too.
    Tokens run(const std::string& label, std::string_view source);

private:
    Macros macros_;
};

}  // namespace frit::cuda
