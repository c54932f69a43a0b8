#pragma once

#include <string>

#include "cl/driver/error.hpp"
#include "frit/cl/info.hpp"

namespace frit::cl {

/// The result of a `clGet...Info` call; `subject` is its arguments up to the parameter's name.
template <class Entry, class... Subject>
Info ask(std::string_view routine, Entry entry, Subject... subject) {
    std::size_t size = 0;
    check(entry(subject..., 0, nullptr, &size), routine);
    std::string bytes(size, '\0');
    if (size > 0) check(entry(subject..., size, bytes.data(), nullptr), routine);
    return Info(std::move(bytes));
}

/// Wraps text as the answer to a query, for queries that Frit answers in the driver's place.
inline Info text_answer(const std::string& value) { return Info(value + '\0'); }

}  // namespace frit::cl
