#pragma once

#include <array>
#include <functional>
#include <string_view>

#include "convert.hpp"
#include "numpy/folds.hpp"

namespace frit::python {

/// A call's arguments by position, with the defaults filled in.
using Arguments = std::array<nb::handle, 8>;

/// Defines what NumPy's functions and methods do on the device. A call with an argument that the
/// definition does not list, or whose body throws `Unsupported`, falls back to NumPy's own. Every
/// one takes `device`, and the result is written to a parameter that is called `out`.
class Functions {
public:
    using Body = std::function<nb::object(const Arguments&)>;

    Functions(nb::handle module, nb::handle array_type)
        : module_(module), array_type_(array_type) {}

    /// `parameters` is like "a, axis?, n=1, *, copy=True": `?` means `=None`, `*` starts those that
    /// are keywords only, and "shape..." is all remaining positions, or one sequence.
    void function(const std::string& name, std::string_view parameters, const Body& body) const;
    /// The first parameter is the array.
    void method(const std::string& name, std::string_view parameters, const Body& body) const;
    /// A method too, if NumPy has one.
    void both(const std::string& name, std::string_view parameters, const Body& body) const;

    /// A function that no module holds. `name` is its path in NumPy.
    static nb::object make(const std::string& name, std::string_view parameters, const Body& body);

private:
    nb::handle module_;
    nb::handle array_type_;
};

NDArray to_mask(nb::handle where);
array::Fold to_fold(nb::handle axis, nb::handle dtype, nb::handle keepdims,
                    nb::handle where = Py_None);

/// Both follow NumPy's rules for the dtypes of `initial` and `out`; the caller writes to `out`.
NDArray reduce_for(graph::Op op, const NDArray& array, array::Fold how, nb::handle initial,
                   nb::handle out);
NDArray accumulate_for(graph::Op op, const NDArray& array, int axis, nb::handle dtype,
                       nb::handle out);

/// The order of axes that NumPy's `order=` asks for, for a result like `array`.
Dims to_order(nb::handle order, const NDArray& array, char otherwise);

}  // namespace frit::python
