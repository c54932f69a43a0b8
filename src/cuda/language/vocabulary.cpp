#include "cuda/language/vocabulary.hpp"

#include <algorithm>
#include <span>

#include "codegen/source.hpp"
#include "cuda/language/tokens.hpp"
#include "graph/special_fits.hpp"
#include "support/dtype_table.hpp"
#include "support/text.hpp"

namespace frit::cuda {
namespace {

constexpr std::string_view common =
#include "cuda/language/cuda.cl.inc"
    ;
constexpr std::string_view atomics =
#include "cuda/language/cuda_atomics.cl.inc"
    ;
constexpr std::string_view inverse_errors =
#include "cuda/language/cuda_inverse_errors.cl.inc"
    ;

struct Row {
    std::string_view names;
    std::string_view meaning;
};

constexpr Row words[] = {
    {"__host__ __forceinline__ __noinline__ __inline__ inline register", ""},
    {"__restrict__ __restrict", "restrict"},
    {"constexpr", "const"},
    {"auto", "__auto_type"},
    {"static_assert", "_Static_assert"},
    {"nullptr NULL", "0"},
    {"ptrdiff_t ssize_t", "long"},
    {"size_t", "ulong"},
    {"longlong2", "long2"},
    {"ulonglong2", "ulong2"},
    {"CUDART_INF_F", "INFINITY"},
    {"CUDART_INF", "((double)INFINITY)"},
    {"CUDART_NAN_F", "NAN"},
    {"CUDART_NAN", "((double)NAN)"},
    {"CUDART_PI_F", "M_PI_F"},
    {"CUDART_PI", "M_PI"},
    {"LLONG_MAX", "LONG_MAX"},
    {"LLONG_MIN", "LONG_MIN"},
    {"ULLONG_MAX", "ULONG_MAX"},
};

constexpr std::string_view scalar_types =
    "bool char short int long unsigned float double uchar ushort uint ulong size_t ssize_t "
    "ptrdiff_t";
// OpenCL has no vectors of one, and those of three have the size of four. So CUDA's become structs.
constexpr std::string_view singles =
    "char1 uchar1 short1 ushort1 int1 uint1 long1 ulong1 float1 double1";
constexpr std::string_view triples = "char3 uchar3 short3 ushort3 int3 uint3 float3 double3";
constexpr std::string_view opencl_keywords =
    "kernel global local constant generic half pipe uniform read_only write_only read_write "
    "vec_step";

constexpr Row refusals[] = {
    {"template typename class namespace using operator new delete this virtual try throw decltype "
     "const_cast dynamic_cast",
     "C++'s `{}`"},
    {"asm __asm__", "inline PTX (`{}`)"},
    {"__activemask __shfl __shfl_up __shfl_down __shfl_xor __ballot __match_any_sync "
     "__reduce_add_sync",
     "the use of warps (`{}`)"},
    {"float16 __half __half2 half2 __nv_bfloat16", "the 16-bit type `{}`"},
    {"cuComplex cuFloatComplex cuDoubleComplex", "the complex type `{}`"},
    {"cudaTextureObject_t cudaSurfaceObject_t tex1D tex1Dfetch tex2D tex3D", "a texture (`{}`)"},
    {"<<<", "a launch from a kernel (`{}`)"},
    {"__managed__ __threadfence __threadfence_system __syncthreads_count __syncthreads_and "
     "__syncthreads_or",
     "`{}`"},
};

constexpr std::string_view headers =
    "math.h cmath float.h cfloat limits.h climits stdint.h cstdint stddef.h cstddef stdio.h cstdio "
    "stdlib.h cuda.h cuda_runtime.h device_launch_parameters.h math_constants.h";

// Each of these also exists for floats, with the suffix `f`.
constexpr std::string_view of_one_real =
    "acos acosh asin asinh atan atanh cbrt ceil cos cosh cospi erf erfc exp exp10 exp2 expm1 fabs "
    "floor ilogb isfinite isinf isnan lgamma log log10 log1p log2 logb rint round rsqrt signbit "
    "sin "
    "sinh sinpi sqrt tan tanh tgamma trunc";
constexpr std::string_view of_two_reals =
    "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder";

// `$` stands for the conversion of an argument: to float if the name has the suffix `f`, and
// otherwise to a suitable floating-point type.
constexpr Row of_reals[] = {
    {"nearbyint", "(a) rint($(a))"},
    {"lrint llrint", "(a) ((long)rint($(a)))"},
    {"lround llround", "(a) ((long)round($(a)))"},
    {"ldexp scalbn", "(a, b) ldexp($(a), (int)(b))"},
    {"frexp", "(a, b) frexp($(a), b)"},
    {"modf", "(a, b) modf($(a), b)"},
    {"sincos", "(a, b, c) ((void)(*(b) = sincos($(a), c)))"},
    {"normcdf", "(a) frit_normal_share($(a))"},
    {"erfinv", "(a) frit_inverse_erf($(a))"},
    {"erfcinv", "(a) frit_inverse_erfc($(a))"},
    {"normcdfinv", "(a) frit_normal_quantile($(a))"},
    {"fma",
     "(a, b, c) fma($(FRIT_LIKE(a, (b) + (c))), $(FRIT_LIKE(b, (a) + (c))), "
     "$(FRIT_LIKE(c, (a) + (b))))"},
};

constexpr Row others[] = {
    {"__syncthreads", "() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"},
    {"__threadfence_block", "() mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"},
    {"__assert_fail", "(line, failed) (*(failed) = (line))"},
    {"min", "(a, b) frit_least(FRIT_LIKE(a, b), FRIT_LIKE(b, a))"},
    {"max", "(a, b) frit_most(FRIT_LIKE(a, b), FRIT_LIKE(b, a))"},
    {"abs labs llabs", "(a) frit_magnitude(+(a))"},
    {"__ldg", "(a) (*(a))"},
    {"fdividef __fdividef __fdiv_rn", "(a, b) ((float)(a) / (float)(b))"},
    {"__frcp_rn", "(a) (1 / (float)(a))"},
    {"__fsqrt_rn", "(a) sqrt((float)(a))"},
    // The purpose of these two is that the compiler does not contract them into an `fma` with their
    // neighbours.
    {"__fadd_rn", "(a, b) fma((float)(a), 1.0f, (float)(b))"},
    {"__fmul_rn", "(a, b) fma((float)(a), (float)(b), -0.0f)"},
    {"__fmaf_rn", "(a, b, c) fma((float)(a), (float)(b), (float)(c))"},
    {"__saturatef", "(a) fmin(fmax((float)(a), 0.0f), 1.0f)"},
    {"__float_as_int", "(a) as_int((float)(a))"},
    {"__float_as_uint", "(a) as_uint((float)(a))"},
    {"__int_as_float __uint_as_float", "(a) as_float((uint)(a))"},
    {"__double_as_longlong", "(a) as_long((double)(a))"},
    {"__longlong_as_double", "(a) as_double((long)(a))"},
    {"__float2int_rn", "(a) convert_int_sat_rte((float)(a))"},
    {"__float2int_rz", "(a) convert_int_sat_rtz((float)(a))"},
    {"__float2int_rd", "(a) convert_int_sat_rtn((float)(a))"},
    {"__float2int_ru", "(a) convert_int_sat_rtp((float)(a))"},
    {"__int2float_rn", "(a) ((float)(int)(a))"},
    {"__popc", "(a) ((int)popcount((uint)(a)))"},
    {"__popcll", "(a) ((int)popcount((ulong)(a)))"},
    {"__clz", "(a) ((int)clz((uint)(a)))"},
    {"__clzll", "(a) ((int)clz((ulong)(a)))"},
    {"__ffs", "(a) frit_first_set((uint)(a))"},
    {"__ffsll", "(a) frit_first_set((ulong)(a))"},
    {"__mul24", "(a, b) mul24((int)(a), (int)(b))"},
    {"__umul24", "(a, b) mul24((uint)(a), (uint)(b))"},
    {"__mulhi", "(a, b) mul_hi((int)(a), (int)(b))"},
    {"__umulhi", "(a, b) mul_hi((uint)(a), (uint)(b))"},
};

constexpr std::string_view atomic_functions =
    "atomicAdd atomicSub atomicExch atomicMin atomicMax atomicAnd atomicOr atomicXor atomicCAS "
    "atomicInc atomicDec";
constexpr std::string_view takes_pointers =
    "frexp frexpf modf modff sincos sincosf __sincosf __ldg";

constexpr std::string_view only_in_opencl =
    "abs_diff acospi add_sat all any asinpi atan2pi atanpi barrier bitselect clamp clz cross ctz "
    "degrees distance dot fast_distance fast_length fast_normalize fract hadd isequal isgreater "
    "isless isnormal length mad mad24 mad_hi mad_sat main maxmag minmag mix mul24 mul_hi nan "
    "normalize popcount pown powr prefetch radians remquo rhadd rootn rotate select shuffle "
    "shuffle2 sign smoothstep step sub_sat tanpi upsample printf lgamma_r isnotequal islessequal "
    "isgreaterequal islessgreater isordered isunordered mem_fence";
constexpr std::string_view opencl_prefixes[] = {
    "get_",   "native_", "half_",  "convert_", "as_", "atomic_", "atom_",
    "async_", "vload",   "vstore", "cl_",      "CL_", "CLK_",    "FRIT_"};
constexpr std::string_view constant_prefixes[] = {"M_", "FLT_", "DBL_", "HUGE_VAL"};
constexpr std::string_view constants =
    "INFINITY NAN MAXFLOAT CHAR_BIT CHAR_MIN CHAR_MAX SCHAR_MIN SCHAR_MAX UCHAR_MAX SHRT_MIN "
    "SHRT_MAX USHRT_MAX INT_MIN INT_MAX UINT_MAX LONG_MIN LONG_MAX ULONG_MAX LLONG_MIN LLONG_MAX "
    "ULLONG_MAX";
constexpr std::string_view constant_suffixes =
    "E LOG2E LOG10E LN2 LN10 PI PI_2 PI_4 1_PI 2_PI 2_SQRTPI SQRT2 SQRT1_2 DIG MANT_DIG MAX_10_EXP "
    "MAX_EXP MIN_10_EXP MIN_EXP RADIX MAX MIN EPSILON F";
constexpr std::string_view c_keywords =
    "break case const continue default do else enum extern for goto if restrict return signed "
    "sizeof static struct switch typedef union void volatile while true false private";

std::optional<std::string_view> look_up(std::span<const Row> rows, std::string_view name) {
    const auto row =
        std::ranges::find_if(rows, [&](const Row& each) { return is_among(name, each.names); });
    return row == rows.end() ? std::nullopt : std::optional(row->meaning);
}

// The integer types of <stdint.h> have the names of NumPy's dtypes, followed by `_t`.
std::optional<DType> stdint_type(std::string_view word) {
    if (!word.ends_with("_t") || !(word.starts_with("int") || word.starts_with("uint")))
        return std::nullopt;
    return find_dtype(word.substr(0, word.size() - 2));
}

std::optional<std::string> real_macro(std::string_view name, std::string_view conversion) {
    std::string macro(look_up(of_reals, name).value_or(""));
    if (is_among(name, of_one_real)) macro = text("(a) {}($(a))", name);
    if (is_among(name, of_two_reals)) {
        macro = text("(a, b) {}($(FRIT_LIKE(a, b)), $(FRIT_LIKE(b, a)))", name);
    }
    if (macro.empty()) return std::nullopt;
    for (std::size_t at = 0; (at = macro.find('$', at)) != std::string::npos;) {
        macro.replace(at, 1, conversion);
    }
    return macro;
}

// The macro for a function such as `make_float4`.
std::optional<std::string> maker_macro(std::string_view name) {
    if (!name.starts_with("make_") || name == "make_") return std::nullopt;
    const std::string type(name.substr(5));
    const std::string element = type.substr(0, type.size() - 1);
    if (is_among(type, singles)) return text("(a) (({}){{a}})", opencl_word(type));
    if (is_among(type, triples)) return text("(a, b, c) (({}){{a, b, c}})", opencl_word(type));
    if (!is_scalar_type(element)) return std::nullopt;
    if (type.ends_with('2')) return text("(a, b) (({0})(({1})(a), ({1})(b)))", type, element);
    if (!type.ends_with('4')) return std::nullopt;
    return text("(a, b, c, d) (({0})(({1})(a), ({1})(b), ({1})(c), ({1})(d)))", type, element);
}

// The macro for one of CUDA's functions: its parameters, and then its body.
std::optional<std::string> macro_of(std::string_view name) {
    if (const auto macro = look_up(others, name)) return std::string(*macro);
    if (name == "atomicCAS") return "(p, a, b) frit_swap_if(p, FRIT_FOR(p, a), FRIT_FOR(p, b))";
    if (is_atomic(name)) return text("(p, a) frit_at_once_{}(p, FRIT_FOR(p, a))", name.substr(6));
    if (auto macro = real_macro(name, "frit_real")) return macro;
    if (!name.ends_with('f')) return maker_macro(name);
    // CUDA's quick forms, such as `__expf`, get the exact ones.
    if (name.starts_with("__")) name.remove_prefix(2);
    return real_macro(name.substr(0, name.size() - 1), "(float)");
}

bool is_inverse_error(std::string_view name) { return name.find("inv") != std::string_view::npos; }

std::string inverse_errors_of(const std::string& type, int bits) {
    std::string all;
    for (const graph::SpecialFit& fit : graph::special_fits) {
        if (is_inverse_error(fit.name))
            all += text("FRIT_OVERLOAD $T frit_{}($T a) {{{}}}\n", fit.name, fit.code);
    }
    return codegen::substitute(
        all.append(inverse_errors),
        {{'T', type}, {'W', std::to_string(bits)}, {'f', bits == 32 ? "f" : ""}, {'a', "a"}});
}

}  // namespace

std::string opencl_word(const std::string& word) {
    if (is_among(word, singles) || is_among(word, triples)) return "frit_" + word;
    if (is_among(word, opencl_keywords)) return word + "_frit";
    if (const auto dtype = stdint_type(word)) return std::string(info(*dtype).memory_type);
    return std::string(look_up(words, word).value_or(word));
}

bool is_scalar_type(std::string_view word) {
    return is_among(word, scalar_types) || stdint_type(word);
}

std::optional<std::string> untranslatable(std::string_view word) {
    const auto pattern = look_up(refusals, word);
    if (!pattern) return std::nullopt;
    return render(*pattern, fmt::make_format_args(word));
}

bool is_built_in_header(std::string_view name) { return is_among(name, headers); }

bool is_built_in_constant(std::string_view name) {
    if (name.ends_with("_F")) name.remove_suffix(2);
    return is_among(name, constants) ||
           std::ranges::any_of(constant_prefixes, [&](std::string_view prefix) {
               return name == prefix || (name.starts_with(prefix) &&
                                         is_among(name.substr(prefix.size()), constant_suffixes));
           });
}

int lanes_of(std::string_view type) {
    const bool is_vector = (type.ends_with('2') || type.ends_with('4')) &&
                           is_scalar_type(type.substr(0, type.size() - 1));
    return is_vector ? type.back() - '0' : 0;
}

std::optional<std::size_t> parameters_of_cuda_function(std::string_view name) {
    const std::optional<std::string> macro = macro_of(name);
    if (!macro) return std::nullopt;
    const std::string list = macro->substr(0, macro->find(')'));
    return list == "(" ? 0 : std::ranges::count(list, ',') + 1;
}

bool is_atomic(std::string_view name) { return is_among(name, atomic_functions); }

std::string atomic_overloads(std::string_view name) {
    return name == "atomicCAS" ? "frit_swap_if" : text("frit_at_once_{}", name.substr(6));
}

std::string free_name(const std::string& name) {
    const bool is_taken =
        macro_of(name) || is_among(name, only_in_opencl) || opencl_word(name) != name ||
        is_scalar_type(name) || lanes_of(name) > 0 || is_built_in_constant(name) ||
        is_among(name, c_keywords) ||
        std::ranges::any_of(opencl_prefixes, [&](auto prefix) { return name.starts_with(prefix); });
    return is_taken ? name + "_frit" : name;
}

// Two arguments may differ in type, as in `max(x, 0.5)`.
std::string overloads_of(const std::string& name, const std::set<std::string>& taken) {
    constexpr std::string_view types[] = {"int", "uint", "long", "ulong", "float", "double"};
    const std::size_t count = parameters_of_cuda_function(name).value_or(0);
    if (count == 0 || is_atomic(name) || is_among(name, takes_pointers)) return "";
    std::string all;
    for (const std::string_view first : types) {
        for (const std::string_view other : types) {
            std::string signature;
            std::vector<std::string> parameters;
            std::vector<std::string> arguments;
            std::vector<std::string> zeros;
            for (std::size_t i = 0; i < count; ++i) {
                const std::string_view type = i == 0 ? first : other;
                signature += text("{},", type);
                parameters.push_back(text("{} a{}", type, i));
                arguments.push_back(text("a{}", i));
                zeros.push_back(text("({})1", type));
            }
            if ((count != 2 && first != other) || taken.contains(signature)) continue;
            all += text(
                "#if {0}\nFRIT_OVERLOAD __typeof__(frit_{1}({2})) {3}({4}) {{ return "
                "frit_{1}({5}); "
                "}}\n#endif\n",
                first == "double" || other == "double" ? "defined(cl_khr_fp64)" : "1", name,
                join(zeros, ", "), free_name(name), join(parameters, ", "), join(arguments, ", "));
        }
    }
    return all;
}

std::string definitions(const std::set<std::string>& functions) {
    std::string all(common);
    if (std::ranges::any_of(functions, is_atomic)) all += atomics;
    if (std::ranges::any_of(functions, is_inverse_error)) {
        all += text("{}#ifdef cl_khr_fp64\n{}#endif\n", inverse_errors_of("float", 32),
                    inverse_errors_of("double", 64));
    }
    for (const std::string& name : functions) {
        all += text("#define frit_{}{}\n", name, macro_of(name).value());
    }
    return all;
}

}  // namespace frit::cuda
