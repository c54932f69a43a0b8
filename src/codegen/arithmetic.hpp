#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cl/driver/quirks.hpp"
#include "codegen/source.hpp"
#include "codegen/work.hpp"

namespace frit::codegen {

/// What a kernel with bfloat16 in its memory starts with.
std::string bfloat_functions();

/// Writes OpenCL C expressions on values of one vector width; 1 means scalars. Operands are names.
class Arithmetic {
public:
    Arithmetic(Source& source, int width, cl::Quirks quirks = {})
        : source_(source), width_(width), quirks_(quirks) {}

    int width() const { return width_; }
    /// The vector type, as in "float8".
    std::string type(DType dtype) const;
    /// The signed integer type in which comparisons of `dtype` come out.
    std::string mask_type(DType dtype) const;
    /// `pattern` with the placeholders of `graph::OpCode` filled in, and with `$M` replaced by
    /// the number of bits in a float's fraction.
    std::string expand(std::string_view pattern, DType dtype,
                       const std::vector<std::string>& operands = {}) const;

    /// Applies `op`, which computes in `dtype`.
    std::string apply(Op op, DType dtype, const std::vector<std::string>& operands);
    std::string convert(const std::string& operand, DType from, DType to);
    /// The value that a reduction starts from.
    std::string identity(Op op, DType dtype) const;

    /// Whether the device may take subnormal numbers of that dtype for zero.
    bool flushes(DType dtype) const;
    /// What stands for the operand in a comparison: itself, unless the device `flushes`.
    std::string order(const std::string& operand, DType dtype);

private:
    /// Applies `code`. If that is a function's body, the function is called `name` and its type.
    std::string call(std::string_view name, std::string_view code, DType dtype,
                     const std::vector<std::string>& operands);
    /// Applies `op` to scalars as vectors of two, of which the compiler drops the second lane.
    std::string apply_to_pairs(Op op, DType dtype, const std::vector<std::string>& operands);
    /// The code of `op`, with `bit_forms` where the driver's own operations are not exact.
    std::string exact_code(Op op, DType dtype);
    std::string truth(const std::string& condition) const;
    std::string rounded(const std::string& operand, DType dtype);
    std::string round_to_half(const std::string& operand, DType from);
    std::string truncate(const std::string& operand, DType from, DType to);

    Source& source_;
    int width_;
    cl::Quirks quirks_;
};

/// The value of an `apply` among `instructions`, whose earlier values have those names.
std::string operation_of(Arithmetic& arithmetic, const std::vector<Instruction>& instructions,
                         int instruction, const std::function<std::string(int)>& name);

}  // namespace frit::codegen
