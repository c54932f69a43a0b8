#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "frit/cl/event.hpp"
#include "graph/value.hpp"

namespace frit::engine {

/// A check of indices on a user's queue that could not wait for its answer.
struct LateCheck {
    graph::Handle answer;                     ///< keeps its buffer out of the pool until it is read
    std::shared_ptr<const std::int64_t> bad;  ///< the first bad index; 0 if all passed
    cl::Event arrival;
    std::function<void(std::int64_t)> raise;
};

}  // namespace frit::engine
