#include "array/elementwise.hpp"

#include <cmath>
#include <optional>
#include <vector>

#include "array/algebra.hpp"
#include "array/bounds.hpp"
#include "array/complex.hpp"
#include "array/core/promotion.hpp"
#include "array/record.hpp"
#include "array/writes.hpp"
#include "engine/registry.hpp"
#include "support/lock.hpp"

namespace frit::array {
namespace {

using graph::TypeRule;

Engine& engine_of(std::span<const Input> inputs) {
    for (const Input& input : inputs) {
        if (input.array()) return input.array()->engine();
    }
    return engine::current_engine();
}

Dims common_shape(Op op, std::span<const Input> inputs) {
    Dims shape;
    for (const Input& input : inputs) {
        if (!input.array() || broadcast_with(shape, input.array()->shape())) continue;
        std::vector<std::string> shapes;
        for (const Input& each : inputs) {
            shapes.push_back(each.array() ? to_text(each.array()->shape()) : "()");
        }
        throw ValueError(text("{}: operands could not be broadcast together with shapes {}",
                              op->name, join(shapes, " ")));
    }
    return shape;
}

// Casts the inputs as the signature asks, and records the operation.
NDArray record(Op op, std::span<const Input> inputs, const Signature& signature) {
    const Dims shape = common_shape(op, inputs);
    Engine& engine = engine_of(inputs);
    std::vector<NDArray> casts;
    std::vector<Input> changed;  // stays empty in the usual case, with no cast
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        const bool is_condition = op->rule == TypeRule::choice && i == 0;
        const DType wanted = is_condition ? DType::bool_ : signature.computed_in;
        const NDArray* array = inputs[i].array();
        // NumPy takes the truth of a Python integer by way of an int64, which may overflow.
        if (op->rule == TypeRule::logical && inputs[i].is_weak() &&
            inputs[i].number().is_integer()) {
            inputs[i].number().bits_as(DType::int64);
        }
        if (array ? array->dtype() == wanted : !is_condition) continue;
        if (changed.empty()) changed.assign(inputs.begin(), inputs.end());
        casts.reserve(inputs.size());
        changed[i] = casts.emplace_back(array ? copy_as(*array, wanted)
                                              : full(engine, {}, inputs[i].number(), wanted));
    }
    return record_map(engine, op, signature.result, changed.empty() ? inputs : changed,
                      signature.computed_in, shape);
}

NDArray record_complex(Op op, std::span<const Input> inputs, DType dtype) {
    common_shape(op, inputs);
    std::vector<NDArray> operands;
    for (const Input& input : inputs) {
        const DType wanted = op == "where" && operands.empty() ? DType::bool_ : dtype;
        operands.push_back(as_array(engine_of(inputs), input, wanted));
    }
    return apply_to_complex(op, operands, dtype);
}

// NumPy multiplies up to the hundredth power, which keeps whole numbers exact.
std::optional<NDArray> complex_power(const NDArray& base, double power) {
    if (power == 0.5) return apply("sqrt", {base});
    if (power != std::trunc(power) || power == 0 || std::abs(power) >= 100) return std::nullopt;
    if (power < 0) return 1 / *complex_power(base, -power);
    if (power == 1) return apply("positive", {base});
    const NDArray even = apply("square", {*complex_power(base, std::floor(power / 2))});
    return std::fmod(power, 2) == 0 ? even : even * base;
}

// Kernels hold a half as a float, so OpenCL's `nextafter` would take too small a step.
NDArray next_half(std::span<const Input> inputs, DType dtype) {
    const NDArray from = c_copy(as_array(engine_of(inputs), inputs[0], dtype));
    const NDArray to = as_array(engine_of(inputs), inputs[1], dtype);
    const NDArray bits = c_copy(from).view_as(DType::int16, from.layout());
    const NDArray outwards = equal(to > from, from > 0);
    const NDArray moved = c_copy(where(outwards, bits + 1, bits - 1));
    const NDArray next =
        where(equal(from, 0), apply("copysign", {dtype == DType::float16 ? 0x1p-24 : 0x1p-133, to}),
              moved.view_as(dtype, moved.layout()));
    return where(is_nan(from) | is_nan(to), from + to, where(equal(from, to), from, next));
}

// Small integer powers become multiplications. The other cases are NumPy's own shortcuts.
std::optional<NDArray> special_power(const Input& base, const Input& exponent, DType dtype) {
    if (!base.array() || exponent.array() || exponent.number().imaginary() != 0)
        return std::nullopt;
    const double power = exponent.number().real();
    if (graph::is_complex(dtype)) return complex_power(as_dtype(*base.array(), dtype), power);
    const bool multiplies = power == 2 || ((power == 3 || power == 4) && !graph::is_half(dtype));
    const bool has_short_cut =
        graph::is_floating(dtype) && (power == 1 || power == 0.5 || power == -1);
    if (!multiplies && !has_short_cut) return std::nullopt;
    const NDArray x = as_dtype(*base.array(), dtype);
    if (power == 1) return apply("positive", {x});
    if (power == 0.5) return apply("sqrt", {x});
    if (power == -1) return apply("reciprocal", {x});
    NDArray square = apply("square", {x});
    if (power == 2) return square;
    return apply("multiply", {square, power == 3 ? x : square});
}

// NumPy compares integers by their true values, also where no dtype holds both.
std::optional<NDArray> exact_comparison(Op op, std::span<const Input> inputs, DType common) {
    for (const int side : {0, 1}) {
        const Input& mine = inputs[side];
        const Input& other = inputs[1 - side];
        if (!graph::is_integer(mine.dtype()) || !graph::is_integer(other.dtype())) continue;
        // Any two numbers in the same order give the same answer.
        const auto as_if = [&](const Input& left, const Input& right) {
            return side == 0 ? apply(op, {left, right}) : apply(op, {right, left});
        };
        if (mine.is_weak() && other.array() && !mine.number().fits(common)) {
            const NDArray& like = *other.array();
            const NDArray zeros = full(like.engine(), like.shape(), 0, DType::int8);
            return as_if(mine.number().integer() < 0 ? -1 : 1, zeros);
        }
        if (graph::is_signed(mine.dtype()) && common == DType::float64) {
            const NDArray own = mine.array()
                                    ? *mine.array()
                                    : full(engine_of(inputs), {}, mine.number(), mine.dtype());
            return apply("where", {apply("less", {own, 0}), as_if(-1, 0),
                                   as_if(copy_as(own, DType::uint64), other)});
        }
    }
    return std::nullopt;
}

}  // namespace

void refuse_negative_exponents(const Input& exponent, DType dtype) {
    if (!graph::is_signed(dtype) || !graph::is_signed(exponent.dtype())) return;
    const NDArray* array = exponent.array();
    const Bounds bounds = Bounds::of(0, INT64_MAX);
    const auto refuse = [](const char* note) {
        throw ValueError(
            text("power: integers to negative integer powers are not allowed{}", note));
    };
    if (array && may_be_held_up(array->engine())) {
        check_late(*array, bounds, [refuse](std::int64_t) { refuse(found_late); });
    } else if (array ? !all_within(*array, bounds) : exponent.number().integer() < 0) {
        refuse("");
    }
}

NDArray apply(Op op, std::span<const Input> inputs) {
    const EngineLock lock;
    const Signature signature = resolve(op, inputs);
    std::optional<NDArray> special;
    if (op == "power") special = special_power(inputs[0], inputs[1], signature.computed_in);
    if (op->rule == TypeRule::test && op->arity == 2) {
        special = exact_comparison(op, inputs, signature.computed_in);
    }
    if (op == "nextafter" && graph::is_half(signature.result))
        special = next_half(inputs, signature.result);
    if (!special && graph::is_complex(signature.computed_in)) {
        special = record_complex(op, inputs, signature.computed_in);
    }
    NDArray result = special ? std::move(*special) : record(op, inputs, signature);
    if (op == "power" && result.size() > 0) {
        refuse_negative_exponents(inputs[1], signature.computed_in);
    }
    return std::move(result).as_result();
}

void apply_into(Op op, std::span<const Input> inputs, const NDArray& out) {
    const EngineLock lock;
    const NDArray result = apply(op, inputs);
    if (!can_cast_within_kind(result.dtype(), out.dtype())) {
        throw TypeError(
            text("{}: cannot cast the output from {} to {} with casting rule 'same_kind'", op->name,
                 graph::name_of(result.dtype()), graph::name_of(out.dtype())));
    }
    if (!broadcasts_to(result.shape(), out.shape())) {
        throw ValueError(text("{}: an output of shape {} cannot hold a result of shape {}",
                              op->name, to_text(out.shape()), to_text(result.shape())));
    }
    assign(out, result);
}

NDArray copy_as(const NDArray& array, DType dtype, const Dims* order) {
    const bool from_complex = graph::is_complex(array.dtype());
    if (dtype != array.dtype() && graph::is_complex(dtype)) {
        return from_complex ? complex_of(real_of(array), imaginary_of(array), dtype, order)
                            : complex_of(array, 0, dtype, order);
    }
    if (dtype != array.dtype() && from_complex) {
        return copy_as(dtype == DType::bool_ ? apply("not_equal", {array, 0}) : real_of(array),
                       dtype, order);
    }
    const Input input = array;
    return record_map(array.engine(), "copy", dtype, {&input, 1}, dtype, array.shape(), order);
}

NDArray as_array(Engine& engine, const Input& input, DType dtype) {
    return input.array() ? as_dtype(*input.array(), dtype)
                         : full(engine, {}, input.number(), dtype);
}

NDArray as_dtype(const NDArray& array, DType dtype) {
    return array.dtype() == dtype ? array : copy_as(array, dtype);
}

}  // namespace frit::array
