#pragma once

#include "aten/operator.hpp"

// PyTorch's rules for dtypes, and the kernels that apply a formula to each element.
namespace frit::aten {

/// Asks for `torch.get_default_dtype()`.
inline DType (*default_float)() = [] { return DType::float32; };

DType promote_types(DType a, DType b);
/// Of a tensor, or of a tensor that is made of a number.
DType dtype_of(const Argument& operand);
/// Tensors with axes decide. Those without, and then numbers, count only if their category is
/// higher. Operands that are `None` are left out.
DType result_type(std::span<const Argument> operands);
bool can_cast(DType from, DType to);
/// The default float for an integer or a bool, and otherwise the dtype itself.
DType inexact(DType dtype);

/// The dtypes that an elementwise operator takes.
enum class Domain : std::uint8_t {
    anything,
    numbers,       ///< all but bool
    reals,         ///< all but complex numbers
    real_numbers,  ///< neither of those
    floats,        ///< real ones
    to_inexact,    ///< integers become the default float
    to_float,      ///< the same without complex numbers
    compared,      ///< like `anything`, but halves are not widened
    ordered,       ///< like `reals`, but halves are not widened
};

/// The operands, in their common dtype. Halves are widened, and the result is rounded only once.
struct Operands {
    const NDArray& operator[](std::size_t place) const { return *arrays[place]; }

    std::array<std::optional<NDArray>, 3> arrays;
    DType dtype;
    /// All arguments, for those that are no operands.
    const Arguments& more;
};

using Formula = std::function<NDArray(const Operands&)>;

/// The operator that applies `formula` to its first `count` arguments. The result lies in memory as
/// the first operand of its shape does.
Operator pointwise(std::string overloads, std::size_t count, Domain domain, Formula formula);
/// That result, as one of a kernel.
Results lying_like(std::span<const Argument> operands, const NDArray& result, DType dtype);

/// `x` times a number that is usually 1. Only a float may scale floats by a fraction.
NDArray scaled(const NDArray& x, const Number& factor);

inline NDArray logistic(const NDArray& x) { return 1 / (1 + of("exp", -x)); }

}  // namespace frit::aten
