#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cl/api.hpp"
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

/// Nothing for a struct, a typedef or `void`.
std::optional<NumberType> number_type(std::string_view name);

bool is_real(DType dtype);

/// What the driver says of a parameter.
struct Declaration {
    std::string name;
    std::string type_name;
    cl_uint address = 0;  ///< 0 if it says nothing
    cl_uint access = 0;
    cl_bitfield qualifiers = 0;
};

struct Parameter : Declaration {
    enum class Kind : std::uint8_t { unknown, value, pointer, local, image, pipe, sampler, queue };

    explicit Parameter(Declaration declared);

    /// Whether the kernel only reads through this pointer.
    bool is_const() const;
    /// "global const float *in".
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
