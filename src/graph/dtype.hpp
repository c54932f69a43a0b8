#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "frit/dtype.hpp"

namespace frit::graph {

/// In the order in which NumPy's "same_kind" rule allows casts.
enum class Category : std::uint8_t { boolean, unsigned_integer, signed_integer, floating, complex };

struct DTypeInfo {
    std::string_view name;
    Category category;
    int size;
    std::string_view memory_type;    ///< in OpenCL C, of an element in a buffer
    std::string_view register_type;  ///< in OpenCL C, while it is computed with
};

/// In the order of `DType`. A float16 is computed as a float, and rounded after every operation.
inline constexpr std::array<DTypeInfo, 14> dtypes{{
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
}};

constexpr const DTypeInfo& info(DType dtype) { return dtypes[static_cast<std::size_t>(dtype)]; }
constexpr std::string_view name_of(DType dtype) { return info(dtype).name; }
constexpr Category category_of(DType dtype) { return info(dtype).category; }
constexpr int size_of(DType dtype) { return info(dtype).size; }
constexpr int register_size(DType dtype) { return dtype == DType::float16 ? 4 : size_of(dtype); }
constexpr bool is_floating(DType dtype) { return category_of(dtype) == Category::floating; }
constexpr bool is_signed(DType dtype) { return category_of(dtype) == Category::signed_integer; }
constexpr bool is_unsigned(DType dtype) { return category_of(dtype) == Category::unsigned_integer; }
constexpr bool is_integer(DType dtype) { return is_signed(dtype) || is_unsigned(dtype); }

constexpr bool is_complex(DType dtype) { return category_of(dtype) == Category::complex; }
constexpr bool is_inexact(DType dtype) { return is_floating(dtype) || is_complex(dtype); }

/// The dtype of a complex number's parts. A real dtype is returned as it is.
constexpr DType part_of(DType dtype) {
    if (!is_complex(dtype)) return dtype;
    return dtype == DType::complex64 ? DType::float32 : DType::float64;
}
/// How many real numbers an element is.
constexpr int part_count(DType dtype) { return is_complex(dtype) ? 2 : 1; }

/// The smallest dtype of a category with at least `size` bytes; float64 if there is none.
constexpr DType smallest_of(Category category, int size) {
    for (std::size_t i = 0; i < dtypes.size(); ++i) {
        if (dtypes[i].category == category && dtypes[i].size >= size) return static_cast<DType>(i);
    }
    return DType::float64;
}

}  // namespace frit::graph
