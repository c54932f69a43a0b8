#pragma once

#include <string>
#include <vector>

#include "cuda/language/macros.hpp"

namespace frit::cuda {

/// C's preprocessor, with the macros of CUDA's compiler. It runs before the translation, which has
/// to see what macros hide and must not see dead branches.
class Preprocessor {
public:
    /// Uses `-D` and `-U` among the options, and ignores the rest.
    explicit Preprocessor(const std::vector<std::string>& options);

    /// Preprocesses one piece of source, and keeps each token on its line. Its macros stay defined
    /// for later pieces.
    Tokens run(const std::string& label, std::string_view source);

private:
    Macros macros_;
};

}  // namespace frit::cuda
