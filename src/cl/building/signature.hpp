#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cl/driver/api.hpp"
#include "frit/dtype.hpp"

namespace frit::cl {

/// A built-in type of OpenCL C: a scalar, or a vector of them.
struct NumberType {
    DType element;
    unsigned lanes = 1;

    /// Three lanes take the room of four.
    std::size_t size() const;
    std::string name() const;
};

/// The type of that name; nothing for a struct, a typedef or `void`.
std::optional<NumberType> number_type(std::string_view name);

/// Whether `dtype` is a floating-point type.
bool is_real(DType dtype);

/// Whether memory of one dtype may be passed where the other is declared. Integers of one size
/// differ only in how they are read, and programs mix them freely.
bool same_elements(DType a, DType b);

/// What the driver says of a parameter, and what the source adds.
struct Declaration {
    std::string name;
    std::string type_name;
    cl_uint address = 0;  ///< 0 if the driver does not tell
    cl_uint access = 0;
    cl_bitfield qualifiers = 0;
    std::string underlying;    ///< the built-in type behind a typedef, if it is known
    bool loses_const = false;  ///< whether the source may cast `const` away
};

struct Parameter : Declaration {
    enum class Kind : std::uint8_t { unknown, value, pointer, local, image, pipe, sampler, queue };

    explicit Parameter(Declaration declared);

    /// Whether this pointer is declared as one that is only read through.
    bool is_const() const;
    bool may_write() const { return !is_const() || loses_const; }
    /// A typedef of a 16-bit integer is the usual stand-in for `half`, which many devices lack.
    bool may_hold_halves() const;
    /// The type's name without a star.
    std::string element_name() const;
    /// The declaration, as in "global const float *in".
    std::string describe() const;

    Kind kind = Kind::unknown;
    std::optional<NumberType> type;  ///< of the value, or of what the pointer points to
};

struct Signature {
    static Signature of(cl_kernel kernel);

    std::string name;
    std::string attributes;
    std::vector<Parameter> parameters;
};

}  // namespace frit::cl
