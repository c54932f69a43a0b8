#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "frit/dtype.hpp"

// The one table of the dtypes' names and sizes, in NumPy and in OpenCL C.
namespace frit {

/// In the order in which NumPy's "same_kind" rule allows casts.
enum class Category : std::uint8_t { boolean, unsigned_integer, signed_integer, floating, complex };

struct DTypeInfo {
    std::string_view name;
    Category category;
    int size;
    std::string_view memory_type;    ///< in OpenCL C, of an element in a buffer
    std::string_view register_type;  ///< in OpenCL C, while it is computed with
};

/// In the order of `DType`. A float of two bytes is computed as a `float`, and rounded after every
/// operation.
inline constexpr std::array<DTypeInfo, 15> dtypes{{
    {"bool", Category::boolean, 1, "uchar", "uchar"},
    {"int8", Category::signed_integer, 1, "char", "char"},
    {"int16", Category::signed_integer, 2, "short", "short"},
    {"int32", Category::signed_integer, 4, "int", "int"},
    {"int64", Category::signed_integer, 8, "long", "long"},
    {"uint8", Category::unsigned_integer, 1, "uchar", "uchar"},
    {"uint16", Category::unsigned_integer, 2, "ushort", "ushort"},
    {"uint32", Category::unsigned_integer, 4, "uint", "uint"},
    {"uint64", Category::unsigned_integer, 8, "ulong", "ulong"},
    {"float16", Category::floating, 2, "half", "float"},
    {"float32", Category::floating, 4, "float", "float"},
    {"float64", Category::floating, 8, "double", "double"},
    {"complex64", Category::complex, 8, "float2", "float2"},
    {"complex128", Category::complex, 16, "double2", "double2"},
    {"bfloat16", Category::floating, 2, "bfloat", "float"},
}};

constexpr const DTypeInfo& info(DType dtype) { return dtypes[static_cast<std::size_t>(dtype)]; }

/// The dtype that NumPy calls `name`, such as "float32".
constexpr std::optional<DType> find_dtype(std::string_view name) {
    for (std::size_t i = 0; i < dtypes.size(); ++i) {
        if (dtypes[i].name == name) return static_cast<DType>(i);
    }
    return std::nullopt;
}

/// The smallest dtype of a category with at least `size` bytes; float64 if there is none.
constexpr DType smallest_of(Category category, int size) {
    for (std::size_t i = 0; i < dtypes.size(); ++i) {
        if (dtypes[i].category == category && dtypes[i].size >= size) return static_cast<DType>(i);
    }
    return DType::float64;
}

}  // namespace frit
