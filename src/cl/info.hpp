#pragma once

#include <string>

#include "cl/error.hpp"
#include "support/text.hpp"

namespace frit::cl {

/// The result of a `clGet...Info` call; `subject` is its arguments up to the parameter's name.
template <class T, class Query, class... Subject>
T query(std::string_view routine, Query entry, Subject... subject) {
    T value{};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a result may be a handle, which is a pointer
    check(entry(subject..., sizeof(T), static_cast<void*>(&value), nullptr), routine);
    return value;
}

template <class Query, class... Subject>
std::string query_text(std::string_view routine, Query entry, Subject... subject) {
    std::size_t size = 0;
    check(entry(subject..., 0, nullptr, &size), routine);
    std::string value(size, '\0');
    if (size > 0) check(entry(subject..., size, value.data(), nullptr), routine);
    return std::string(trim(value));
}

}  // namespace frit::cl
