#pragma once

#include <string_view>

#include "support/dtype_table.hpp"

namespace frit::graph {

using frit::Category;
using frit::DTypeInfo;
using frit::dtypes;
using frit::info;
using frit::smallest_of;

constexpr std::string_view name_of(DType dtype) { return info(dtype).name; }
constexpr Category category_of(DType dtype) { return info(dtype).category; }
constexpr int size_of(DType dtype) { return info(dtype).size; }
/// Whether it is a float of two bytes.
constexpr bool is_half(DType dtype) { return dtype == DType::float16 || dtype == DType::bfloat16; }
/// float32 for such a float, and otherwise the dtype itself.
constexpr DType widened(DType dtype) { return is_half(dtype) ? DType::float32 : dtype; }
constexpr int register_size(DType dtype) { return size_of(widened(dtype)); }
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

}  // namespace frit::graph
