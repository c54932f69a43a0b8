#include "array/core/promotion.hpp"

#include <algorithm>

#include "frit/error.hpp"
#include "support/text.hpp"

namespace frit::array {
namespace {

using graph::Category;
using graph::TypeRule;

// A float holds the integers of half its size.
DType float_for(DType dtype) {
    return graph::is_inexact(dtype)
               ? dtype
               : graph::smallest_of(Category::floating, 2 * graph::size_of(dtype));
}

// The ranks rise from bool through integer and float to complex. A weak number affects the result's
// dtype only if it has a higher rank than the other operands.
int rank_of(Category category) {
    if (category == Category::boolean) return 0;
    return category < Category::floating ? 1 : static_cast<int>(category);
}

DType smallest_float(std::span<const Input> inputs) {
    const DType common = promote(inputs);
    if (graph::is_inexact(common) &&
        std::any_of(inputs.begin(), inputs.end(),
                    [](const Input& input) { return graph::is_inexact(input.dtype()); })) {
        return common;
    }
    DType result = DType::float16;
    for (const Input& input : inputs) {
        result = promote(result, float_for(input.is_weak() ? common : input.dtype()));
    }
    return result;
}

DType computed_in(Op op, std::span<const Input> inputs) {
    switch (op->rule) {
        case TypeRule::logical: return DType::bool_;
        case TypeRule::choice: return promote(inputs.subspan(1));
        case TypeRule::floating: return smallest_float(inputs);
        default: break;
    }
    const DType common = promote(inputs);
    if (op->rule == TypeRule::numeric && common == DType::bool_) return DType::int8;
    if (op->rule == TypeRule::quotient && !graph::is_inexact(common)) return DType::float64;
    return common;
}

}  // namespace

DType promote(DType a, DType b) {
    if (a == DType::bfloat16) std::swap(a, b);
    if (b == DType::bfloat16)
        return a == b || graph::size_of(a) == 1 ? b : promote(a, DType::float32);
    if (graph::category_of(a) > graph::category_of(b)) std::swap(a, b);
    if (graph::is_complex(b)) {
        const bool single = promote(graph::part_of(a), graph::part_of(b)) == DType::float32;
        return single ? DType::complex64 : DType::complex128;
    }
    const Category category = graph::category_of(b);
    const bool widens = a != DType::bool_ && graph::category_of(a) != category;
    return graph::smallest_of(category,
                              std::max(graph::size_of(a) * (widens ? 2 : 1), graph::size_of(b)));
}

DType promote(std::span<const Input> inputs) {
    if (inputs.size() == 1) return inputs[0].dtype();
    DType strong = DType::bool_;
    Category weak = Category::boolean;
    for (const Input& input : inputs) {
        if (input.is_weak()) {
            weak = std::max(weak, input.number().category());
        } else {
            strong = promote(strong, input.dtype());
        }
    }
    if (rank_of(weak) <= rank_of(graph::category_of(strong))) return strong;
    if (weak == Category::complex) {
        return graph::is_floating(strong) ? promote(strong, DType::complex64) : DType::complex128;
    }
    return weak == Category::floating ? DType::float64 : DType::int64;
}

bool can_cast_within_kind(DType from, DType to) {
    return graph::category_of(from) <= graph::category_of(to);
}

Signature resolve(Op op, std::span<const Input> inputs) {
    const DType dtype = computed_in(op, inputs);
    if (op.code(dtype).empty() && !graph::is_complex(dtype)) {
        std::vector<std::string> names;
        for (const Input& input : inputs) names.emplace_back(graph::name_of(input.dtype()));
        throw TypeError(text("{}: not supported for {}", op->name, join(names, " and ")));
    }
    return {dtype, op->rule == TypeRule::test ? DType::bool_ : dtype};
}

}  // namespace frit::array
