#pragma once

#include <array>
#include <functional>
#include <string_view>

#include "convert.hpp"

namespace frit::python {

/// A call's arguments by position, with the defaults filled in.
using Arguments = std::array<nb::handle, 6>;

/// Defines NumPy's functions and methods. A call with an argument that the definition does not
/// list, or whose body throws `Unsupported`, falls back to NumPy's own.
class Functions {
public:
    using Body = std::function<nb::object(const Arguments&)>;

    Functions(nb::handle module, nb::handle array_type)
        : module_(module), array_type_(array_type) {}

    /// `parameters` is like "a, axis?, *, copy=True": `?` means `=None`, `*` starts those that are
    /// keywords only, and "shape..." is all remaining positions, or one sequence.
    void function(const char* name, std::string_view parameters, const Body& body) const;
    /// The first parameter is the array.
    void method(const char* name, std::string_view parameters, const Body& body) const;
    void both(const char* name, std::string_view parameters, const Body& body) const;

private:
    nb::handle module_;
    nb::handle array_type_;
};

/// The order of axes that NumPy's `order=` asks for, for a result like `array`.
Dims to_order(nb::handle order, const NDArray& array, char otherwise);

}  // namespace frit::python
