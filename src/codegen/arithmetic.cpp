#include "codegen/arithmetic.hpp"

#include "codegen/bit_forms.hpp"
#include "codegen/math/library.hpp"

namespace frit::codegen {
namespace {

using cl::Quirk;
using graph::Category;

// Calls the function once for the lanes of usual size, and again if any lanes are huge.
constexpr std::string_view periodic_by_size = R"(
const $$S is_usual = fabs($$a) < 0x1p23$$f;
const $$T usual = $F(is_usual ? $$a : ($$T)0);
if (all(is_usual)) return usual;
return is_usual ? usual : $F(is_usual ? ($$T)0x1p23$$f : $$a);)";

// Frit's own function $F leaves huge angles to the driver's, whose call is $D.
constexpr std::string_view periodic_unless_huge = R"(
const $$S is_huge = is_huge_angle($$a);
const $$T usual = $F;
if (!in_any_lane(is_huge)) return usual;
return is_huge ? $D : usual;)";

// Adding a huge number, which has no fraction, rounds all lanes at once, with ties to even.
constexpr std::string_view rounding_by_addition = R"(
const $$T size = fabs($$a);
const $$T near = size < $H ? size + $H - $H : size;
const $$T even = copysign(near, $$a);
return $R;)";

std::string_view rounded_from_even(Op op) {
    if (op == "floor") return "even > $a ? even - 1 : even";
    if (op == "ceil") return "even < $a ? copysign(even + 1, $a) : even";
    if (op == "trunc") return "copysign(near > size ? near - 1 : near, $a)";
    return op == "rint" ? "even" : "";
}

DType integer_like(DType dtype, Category category) {
    return graph::smallest_of(category, graph::register_size(dtype));
}

}  // namespace

// A bfloat16 is the upper half of a float. These are named like OpenCL's functions for halves. The
// stores only shift, since every operation has rounded its result.
std::string bfloat_functions() {
    std::string all = R"(typedef ushort bfloat;
#define vload_bfloat(i, from) as_float((uint)(from)[i] << 16)
#define vstore_bfloat(x, i, to) ((to)[i] = as_uint((float)(x)) >> 16)
)";
    constexpr std::string_view for_vectors =
        R"(#define vload_bfloat$N(i, from) as_float$N(convert_uint$N(vload$N(i, from)) << 16)
#define vloada_bfloat$N(i, from) as_float$N(convert_uint$N(((global const ushort$N *)(from))[i]) << 16)
#define vstore_bfloat$N(x, i, to) vstore$N(convert_ushort$N(as_uint$N(x) >> 16), i, to)
#define vstorea_bfloat$N(x, i, to) (((global ushort$N *)(to))[i] = convert_ushort$N(as_uint$N(x) >> 16))
)";
    for (const char* lanes : {"2", "4", "8", "16"}) all += substitute(for_vectors, {{'N', lanes}});
    return all;
}

std::string Arithmetic::type(DType dtype) const {
    const std::string_view scalar = graph::info(dtype).register_type;
    return width_ == 1 ? std::string(scalar) : text("{}{}", scalar, width_);
}

std::string Arithmetic::mask_type(DType dtype) const {
    return type(integer_like(dtype, Category::signed_integer));
}

std::string Arithmetic::expand(std::string_view pattern, DType dtype,
                               const std::vector<std::string>& operands) const {
    Substitutions values{
        {'T', type(dtype)},
        {'S', mask_type(dtype)},
        {'U', type(integer_like(dtype, Category::unsigned_integer))},
        {'W', std::to_string(8 * graph::register_size(dtype))},
        {'M', dtype == DType::float64 ? "52" : "23"},
        {'N', width_ == 1 ? "" : std::to_string(width_)},
        {'f', dtype == DType::float64 ? "" : "f"},
    };
    char name = 'a';
    for (const std::string& operand : operands) values.emplace_back(name++, operand);
    return substitute(pattern, values);
}

std::string Arithmetic::apply(Op op, DType dtype, const std::vector<std::string>& operands) {
    std::string code = exact_code(op, dtype);
    if (width_ == 1 && graph::size_of(dtype) == 1 && code.find('?') != std::string::npos &&
        quirks_.has(Quirk::miscompiles_choice_of_bytes)) {
        return apply_to_pairs(op, dtype, operands);
    }
    const auto works_around = [&](Quirk quirk) { return width_ > 1 && quirks_.has(quirk); };
    const bool is_periodic = op == "sin" || op == "cos" || op == "tan";
    if (works_around(Quirk::mixes_small_and_huge_angles) && is_periodic) {
        code = substitute(periodic_by_size, {{'F', std::string(op->name)}, {'$', "$"}});
    }
    if (works_around(Quirk::rounds_lane_by_lane) && graph::is_floating(dtype) &&
        !rounded_from_even(op).empty()) {
        code =
            substitute(rounding_by_addition, {{'H', dtype == DType::float64 ? "0x1p52" : "0x1p23f"},
                                              {'R', std::string(rounded_from_even(op))},
                                              {'$', "$"}});
    }
    if (works_around(Quirk::has_slow_library_functions) && graph::is_floating(dtype)) {
        const std::string drivers =
            is_periodic ? call(text("drivers_{}", op->name), code, dtype, {"a"}) : "";
        code = math::with_own_functions(is_periodic ? op.code(dtype) : code);
        if (is_periodic) {
            code = substitute(periodic_unless_huge, {{'F', code}, {'D', drivers}, {'$', "$"}});
        }
        for (const std::string_view definition : math::definitions_for(code)) {
            source_.require(expand(definition, dtype));
        }
    }
    const std::string result = call(op->name, code, dtype, operands);
    if (op->rule == graph::TypeRule::test) return truth(result);
    return rounded(result, dtype);
}

std::string Arithmetic::apply_to_pairs(Op op, DType dtype,
                                       const std::vector<std::string>& operands) {
    Arithmetic pairs(source_, 2, quirks_);
    std::vector<std::string> doubled;
    for (const std::string& operand : operands) {
        const bool is_condition = op->rule == graph::TypeRule::choice && doubled.empty();
        doubled.push_back(
            pairs.expand("(($T)($a))", is_condition ? DType::bool_ : dtype, {operand}));
    }
    return text("({}).s0", pairs.apply(op, dtype, doubled));
}

std::string Arithmetic::exact_code(Op op, DType dtype) {
    std::string code(op.code(dtype));
    if (flushes(dtype) && !bit_forms::keeping_subnormals(op).empty()) {
        // The other placeholders are filled in later.
        Substitutions values{{'A', order("$a", dtype)}, {'B', order("$b", dtype)}};
        for (const char name : {'a', 'b', 'S', 'T', 'U'})
            values.emplace_back(name, text("${}", name));
        return substitute(bit_forms::keeping_subnormals(op), values);
    }
    constexpr std::string_view drivers_fmod = "fmod($a, $b)";
    const std::size_t at = code.find(drivers_fmod);
    if (at != std::string::npos && quirks_.has(Quirk::has_inexact_fmod)) {
        code.replace(at, drivers_fmod.size(),
                     call("exact_fmod", bit_forms::fmod(), dtype, {"$a", "$b"}));
    }
    return code;
}

// A float16 is computed as a float32, in which it is never subnormal.
bool Arithmetic::flushes(DType dtype) const {
    return dtype == DType::float32 && quirks_.has(Quirk::flushes_subnormals);
}

std::string Arithmetic::order(const std::string& operand, DType dtype) {
    if (!flushes(dtype)) return operand;
    const std::string function =
        source_.function(mask_type(dtype), "order_of_" + type(dtype), type(dtype) + " a",
                         expand(bit_forms::order_of(), dtype, {"a"}));
    return text("{}({})", function, operand);
}

std::string Arithmetic::call(std::string_view name, std::string_view code, DType dtype,
                             const std::vector<std::string>& operands) {
    if (!code.starts_with('\n')) return expand(code, dtype, operands);
    std::vector<std::string> names{"a", "b", "c"};
    names.resize(operands.size());
    const std::string prefix = type(dtype) + " ";
    const std::string function =
        source_.function(type(dtype), text("{}_{}", name, type(dtype)),
                         prefix + join(names, ", " + prefix), expand(code, dtype, names));
    return text("{}({})", function, join(operands, ", "));
}

std::string Arithmetic::convert(const std::string& operand, DType from, DType to) {
    if (from == to) return operand;
    if (flushes(from) && to == DType::bool_) {
        // The carry says that a bit is set. LLVM 19 would compare the floats for a plainer test.
        return truth(
            expand("((as_$U($a) & 0x7fffffffu) + 0x7fffffffu) >> 31 != 0u", from, {operand}));
    }
    if (flushes(from) && to == DType::float64) {
        const std::string function =
            source_.function(type(to), "widen_" + type(from), type(from) + " a",
                             expand(bit_forms::widening(), to, {"a"}));
        return text("{}({})", function, operand);
    }
    if (to == DType::bool_) return truth(expand("$a != ($T)0", from, {operand}));
    if (graph::is_floating(from) && !graph::is_floating(to)) return truncate(operand, from, to);
    // Through a float, a double would be rounded twice.
    if (to == DType::float16 && from == DType::float64) return round_to_half(operand, from);
    return rounded(expand("convert_$T($a)", to, {operand}), to);
}

std::string Arithmetic::identity(Op op, DType dtype) const {
    std::string_view value = op == "multiply" ? "1" : "0";
    if (op == "maximum" && graph::is_floating(dtype)) value = "-INFINITY";
    if (op == "maximum" && graph::is_signed(dtype)) value = "1UL << ($W - 1)";
    if (op == "minimum") {
        if (graph::is_floating(dtype)) value = "INFINITY";
        if (graph::is_integer(dtype)) {
            value = graph::is_signed(dtype) ? "~0UL >> (65 - $W)" : "~0UL";
        }
        if (dtype == DType::bool_) value = "1";
    }
    return expand(text("($T)({})", value), dtype);
}

// True is 1 in a scalar comparison, and -1 in a vector one.
std::string Arithmetic::truth(const std::string& condition) const {
    return width_ == 1 ? condition : text("convert_uchar{}(-({}))", width_, condition);
}

std::string Arithmetic::rounded(const std::string& operand, DType dtype) {
    if (dtype != DType::bfloat16)
        return dtype == DType::float16 ? round_to_half(operand, dtype) : operand;
    return call("round_to_bfloat", R"(
const $U bits = as_$U($a);
const $U nearest = (bits + 0x7fffu + (bits >> 16 & 1u)) & 0xffff0000u;
return as_$T(isnan($a) ? ($U)0x7fc00000u : nearest);)",
                dtype, {operand});
}

std::string Arithmetic::round_to_half(const std::string& operand, DType from) {
    const bool saturates = from == DType::float64 && quirks_.has(Quirk::rounds_huge_doubles_to_nan);
    const std::string function =
        source_.function(type(DType::float16), "round_to_half_" + type(from), type(from) + " a",
                         expand(R"(
ushort$N bits;
vstore_half$N_rte(a, 0, (half*)&bits);
return vload_half$N(0, (half*)&bits);)",
                                from));
    const char* argument = saturates ? "fabs($a) > 0x1p16 ? $a * INFINITY : $a" : "$a";
    return text("{}({})", function, expand(argument, from, {operand}));
}

// Out of range the conversion is undefined in OpenCL C. This gives what NumPy gives on x86-64:
// the least int or long, wrapped to the result's size.
std::string Arithmetic::truncate(const std::string& operand, DType from, DType to) {
    std::string_view whole = "convert_int$N(fabs($a) < 0x1p31$f ? $a : ($T)(-0x1p31$f))";
    if (to == DType::int64 || to == DType::uint32) {
        whole = "convert_long$N(fabs($a) < 0x1p63$f ? $a : ($T)(-0x1p63$f))";
    } else if (to == DType::uint64) {
        whole =
            "convert_long$N(fabs($a) < 0x1p63$f ? $a : "
            "$a > 0 && $a < 0x1p64$f ? $a - 0x1p64$f : ($T)(-0x1p63$f))";
    }
    return expand("convert_$T($a)", to, {expand(whole, from, {operand})});
}

std::string operation_of(Arithmetic& arithmetic, const std::vector<Instruction>& instructions,
                         int instruction, const std::function<std::string(int)>& name) {
    const Instruction& each = instructions[instruction];
    std::vector<std::string> operands;
    operands.reserve(each.op->arity);
    for (int i = 0; i < each.op->arity; ++i) operands.push_back(name(each.operands[i]));
    const DType computed_in = instructions[each.operands[each.op->arity - 1]].dtype;
    if (each.op == "copy") return arithmetic.convert(operands[0], computed_in, each.dtype);
    return arithmetic.apply(each.op, computed_in, operands);
}

}  // namespace frit::codegen
