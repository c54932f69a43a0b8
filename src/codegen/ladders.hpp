#pragma once

#include "codegen/target.hpp"

namespace frit::codegen {

/// A setting that is one number. Its values double from `least` to `most`.
struct Ladder {
    Setting setting;
    Style style;
    int least;
    int usual;
    int most;
};

/// Null for a tile, and for a setting that the style does not have.
const Ladder* ladder_of(Setting setting, Style style);

/// The tuned value of such a setting, or else its default.
int number_of(Setting setting, const Target& target);

}  // namespace frit::codegen
