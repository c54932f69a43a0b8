#pragma once

#include <span>
#include <string_view>

#include "cl/driver/api.hpp"

namespace frit::cl {

struct Status {
    const char* name;  ///< without "CL_"
    cl_int code;
};

std::span<const Status> statuses();

inline void check(cl_int status, std::string_view routine) {
    if (status != CL_SUCCESS) throw Error(status, routine);
}

/// The result of a `clCreate...` call; `arguments` are all but the last, which takes the status.
template <class Entry, class... Arguments>
auto create(std::string_view routine, Entry entry, Arguments... arguments) {
    cl_int status = CL_SUCCESS;
    const auto made = entry(arguments..., &status);
    check(status, routine);
    return made;
}

}  // namespace frit::cl
