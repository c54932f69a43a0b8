#pragma once

#include <concepts>
#include <cstdint>
#include <optional>

#include "graph/dtype.hpp"
#include "os/compiler.hpp"

namespace frit::array {

/// A number on the host. Like Python's numbers it takes on the dtype of the arrays that it meets,
/// unless it is given one of its own, like NumPy's scalars.
class Number {
public:
    using Integer = os::Int128;

    // NOLINTBEGIN(google-explicit-constructor): numbers are written as they are in Python
    Number(bool value) : category_(graph::Category::boolean), integer_(value), real_(value) {}
    Number(double value) : category_(graph::Category::floating), real_(value) {}
    template <std::integral T>
    Number(T value) : integer_(value), real_(static_cast<double>(value)) {}
    // NOLINTEND(google-explicit-constructor)

    static Number complex(double real, double imaginary);
    /// Makes an integer beyond 64 bits, of which only the nearest float is known.
    static Number huge(double nearest);
    Number with_dtype(DType dtype) const;

    /// Every integer counts as signed here.
    graph::Category category() const { return category_; }
    const std::optional<DType>& own_dtype() const { return dtype_; }
    /// The number's own dtype, or else the one that NumPy gives an array of it.
    DType dtype() const;
    bool is_integer() const { return category_ < graph::Category::floating; }
    Integer integer() const { return integer_; }
    double real() const { return real_; }
    double imaginary() const { return imaginary_; }

    /// Whether an integer is in the range of an integer dtype.
    bool fits(DType dtype) const;
    /// The bits that a register of that dtype would hold. Throws where NumPy refuses the
    /// conversion.
    std::uint64_t bits_as(DType dtype) const;

private:
    graph::Category category_ = graph::Category::signed_integer;
    std::optional<DType> dtype_;
    Integer integer_ = 0;
    double real_ = 0;
    double imaginary_ = 0;
};

/// The nearest value that a floating dtype has.
double round_to(DType dtype, double value);

}  // namespace frit::array
