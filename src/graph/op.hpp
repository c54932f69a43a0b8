#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "graph/dtype.hpp"
#include "graph/op_table.hpp"

namespace frit::graph {

/// A row of `op_table`.
class Op {
public:
    constexpr Op() = default;
    constexpr explicit Op(std::size_t row) : row_(static_cast<std::uint8_t>(row)) {}
    /// Finds the operation by name at compile time, as in `apply("add", a, b)`.
    consteval Op(const char* name) {  // NOLINT(google-explicit-constructor)
        while (op_table.at(row_).name != name) ++row_;
    }

    static constexpr std::optional<Op> find(std::string_view name) {
        for (std::size_t row = 0; row < op_table.size(); ++row) {
            if (op_table[row].name == name) return Op(row);
        }
        return std::nullopt;
    }

    constexpr std::size_t row() const { return row_; }
    /// The names are literals, and so end in a null.
    constexpr const char* c_name() const { return op_table[row_].name.data(); }
    constexpr const OpInfo* operator->() const { return &op_table[row_]; }
    constexpr bool operator==(const Op&) const = default;

    /// Whether it is the sum of a matrix product.
    constexpr bool is_product() const {
        return op_table[row_].name == "dot" || op_table[row_].name == "padded_dot";
    }

    /// The OpenCL C for computing in `dtype`; empty if there is none.
    constexpr std::string_view code(DType dtype) const {
        const OpCode& code = op_table[row_].code;
        if (is_complex(dtype)) return {};
        if (is_floating(dtype)) return code.floating;
        if (dtype == DType::bool_) return code.boolean;
        return is_unsigned(dtype) && !code.unsigned_.empty() ? code.unsigned_ : code.signed_;
    }

private:
    std::uint8_t row_ = 0;
};

}  // namespace frit::graph
