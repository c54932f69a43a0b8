#include "aten/promotion.hpp"

#include "array/core/promotion.hpp"

namespace frit::aten {
namespace {

int rank_of(DType dtype) {
    if (graph::is_inexact(dtype)) return graph::is_complex(dtype) ? 3 : 2;
    return dtype == DType::bool_ ? 0 : 1;
}

DType complex_for(DType real) {
    require(!graph::is_half(real) || real == DType::bfloat16);  // that would be complex32
    return real == DType::float64 ? DType::complex128 : DType::complex64;
}

// A weaker operand counts only with its category.
std::optional<DType> combined(std::optional<DType> stronger, std::optional<DType> weaker) {
    if (!stronger || !weaker) return stronger ? stronger : weaker;
    if (rank_of(*weaker) <= rank_of(*stronger)) return stronger;
    return graph::is_floating(*stronger) ? complex_for(*stronger) : *weaker;
}

DType within(Domain domain, DType dtype) {
    using enum Domain;
    const bool takes_complex =
        domain == anything || domain == numbers || domain == to_inexact || domain == compared;
    require(takes_complex || !graph::is_complex(dtype));
    require(dtype != DType::bool_ || (domain != numbers && domain != real_numbers));
    require(domain != floats || graph::is_floating(dtype));
    return domain == to_inexact || domain == to_float ? inexact(dtype) : dtype;
}

}  // namespace

DType promote_types(DType a, DType b) {
    if (a == b) return a;
    if (rank_of(a) > rank_of(b)) std::swap(a, b);
    if (rank_of(a) < 2 && rank_of(b) >= 2) return b;
    const auto is_wide_unsigned = [](DType dtype) {
        return graph::is_unsigned(dtype) && dtype != DType::uint8;
    };
    require(!is_wide_unsigned(a) && !is_wide_unsigned(b));
    return promote(a, b);
}

DType dtype_of(const Argument& operand) {
    if (operand.array()) return operand.array()->dtype();
    require(operand.number() != nullptr);
    const Number& number = *operand.number();
    if (number.own_dtype() || number.is_integer()) return number.dtype();
    return number.category() == Category::complex ? complex_for(default_float()) : default_float();
}

DType result_type(std::span<const Argument> operands) {
    std::array<std::optional<DType>, 2> tensors;  // with axes, and without
    const Argument* highest_number = nullptr;
    for (const Argument& operand : operands) {
        if (operand.is_none()) continue;
        if (operand.number() && !operand.number()->own_dtype()) {
            if (!highest_number ||
                operand.number()->category() > highest_number->number()->category())
                highest_number = &operand;
            continue;
        }
        std::optional<DType>& common = tensors[!operand.array() || operand.array()->rank() == 0];
        common = promote_types(common.value_or(dtype_of(operand)), dtype_of(operand));
    }
    // The default float is asked for only if it matters.
    const std::optional<DType> common = combined(tensors[0], tensors[1]);
    if (!highest_number ||
        (common && rank_of(highest_number->number()->dtype()) <= rank_of(*common))) {
        require(common.has_value());
        return *common;
    }
    return *combined(tensors[0], combined(tensors[1], dtype_of(*highest_number)));
}

bool can_cast(DType from, DType to) { return rank_of(from) <= rank_of(to); }

DType inexact(DType dtype) { return graph::is_inexact(dtype) ? dtype : default_float(); }

Results lying_like(std::span<const Argument> operands, const NDArray& result, DType dtype) {
    for (const Argument& operand : operands) {
        const NDArray* model = operand.array();
        if (!model || model->shape() != result.shape() || model->layout().is_broadcast()) continue;
        if (model->layout().is_contiguous()) break;
        const Dims order = memory_order(model->layout());
        return Results::as_it_lies(copy_as(result, dtype, &order));
    }
    const auto is_shared = [&](const Argument& operand) {
        return operand.array() && operand.array()->cell() == result.cell();
    };
    const bool will_do = result.dtype() == dtype && result.layout().is_contiguous() &&
                         result.size() == storage_size(result) &&
                         std::ranges::none_of(operands, is_shared);
    if (will_do) return Results::as_it_lies(result);
    const Dims order = c_order(result.rank());
    return Results::as_it_lies(copy_as(result, dtype, &order));
}

Operator pointwise(std::string overloads, std::size_t count, Domain domain, Formula formula) {
    auto kernel = [count, domain, formula = std::move(formula)](const Arguments& a) {
        Operands x{{}, within(domain, result_type(a.first(count))), a};
        const bool widens = domain != Domain::compared && domain != Domain::ordered;
        const DType wide = widens ? graph::widened(x.dtype) : x.dtype;
        for (std::size_t place = 0; place < count; ++place) {
            if (a.has(place)) x.arrays[place] = a.tensor(place, wide);
        }
        const NDArray result = formula(x);
        return lying_like(a.first(count), result,
                          result.dtype() == wide ? x.dtype : result.dtype());
    };
    return {std::move(overloads), std::move(kernel), Operator::is_elementwise};
}

NDArray scaled(const NDArray& x, const Number& factor) {
    require(rank_of(factor.dtype()) <= std::max(rank_of(x.dtype()), 1));
    if (factor.real() == 1 && factor.imaginary() == 0) return x;
    return x * factor.with_dtype(x.dtype());
}

}  // namespace frit::aten
