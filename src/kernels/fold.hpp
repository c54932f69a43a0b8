#pragma once

#include <string_view>

namespace frit::kernels {

/// The kernels that fold and scan lines, for Frit's own scans and for users' snippets.
inline constexpr std::string_view fold_source =
#include "kernels/fold.cl.inc"
    ;

/// The largest `ITEMS` that these kernels are given.
inline constexpr int tile_items = 11;

}  // namespace frit::kernels
