#pragma once

#include <cstdint>
#include <optional>
#include <variant>

namespace frit {

/// Python's `start:stop:step`; `Slice{}` is the whole axis.
struct Slice {
    std::optional<std::int64_t> start = std::nullopt;
    std::optional<std::int64_t> stop = std::nullopt;
    std::int64_t step = 1;
};

/// Python's `None`.
struct NewAxis {};

/// Python's `...`.
struct Ellipsis {};

using Index = std::variant<std::int64_t, Slice, NewAxis, Ellipsis>;

}  // namespace frit
