#pragma once

#include "bindings.hpp"

namespace frit::python::torch {

/// What the dispatcher calls for an operator while `torch.autocast` is on.
struct Autocast {
    enum class Rule : std::uint8_t { halves, float32, float32_unless_told, widest };

    nb::object operator()(const nb::args& positions, const nb::kwargs& keywords) const;

    nb::object op;
    Rule rule;
    nb::object half_dtype;  ///< gives the dtype that `torch.autocast` was told
    nb::object float32;
    nb::object exclude;  ///< takes whether the dispatcher is to skip autocasting in this thread
};

}  // namespace frit::python::torch
