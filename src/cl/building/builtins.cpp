#include "cl/building/builtins.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <span>
#include <utility>

#include "ctext/scanner.hpp"
#include "support/dtype_table.hpp"
#include "support/text.hpp"

namespace frit::cl {
namespace {

constexpr std::array elements{DType::uint8,   DType::uint16, DType::uint32, DType::uint64,
                              DType::int8,    DType::int16,  DType::int32,  DType::int64,
                              DType::float32, DType::float64};
constexpr std::span<const DType> numbers(elements);
constexpr std::span integers = numbers.first(8);
constexpr std::span floats = numbers.last(2);
constexpr std::array<std::string_view, 6> widths{"", "2", "3", "4", "8", "16"};

/// Functions with the same overloads. In the prototype {0} is the name, {1} the type, {2} the type
/// of a comparison's result, and {3} the unsigned type of the same size.
struct Family {
    std::string_view names;
    std::span<const DType> types;
    std::string_view prototype;
};

constexpr auto families = std::to_array<Family>({
    {"acos acosh asin asinh atan atanh cbrt ceil cos cosh cospi erf erfc exp exp2 expm1 fabs "
     "floor lgamma log log10 log1p log2 native_exp2 rint rsqrt sin sinh sqrt tan tanh tgamma trunc",
     floats, "{1} {0}({1})"},
    {"atan2 copysign fmax fmin fmod hypot nextafter pow", floats, "{1} {0}({1}, {1})"},
    {"fma mad", floats, "{1} {0}({1}, {1}, {1})"},
    {"ldexp", floats, "{1} {0}({1}, int)"},
    {"isfinite isinf isnan signbit", floats, "{2} {0}({1})"},
    {"max min", numbers, "{1} {0}({1}, {1})"},
    {"clamp", numbers, "{1} {0}({1}, {1}, {1})"},
    {"abs", integers, "{3} {0}({1})"},
    {"clz popcount", integers, "{1} {0}({1})"},
    {"mul_hi", integers, "{1} {0}({1}, {1})"},
    {"all any", integers.last(4), "int {0}({1})"},
});

// As in "float4".
std::string vector_of(DType element, std::string_view width) {
    return text("{}{}", info(element).memory_type, width);
}

std::set<std::string_view> called_in(std::string_view source) {
    std::set<std::string_view> names;
    ctext::Scanner scanner(source);
    for (ctext::Token token = scanner.next(); token.kind != ctext::TokenKind::end;) {
        const ctext::Token name = std::exchange(token, scanner.next());
        if (name.is_word() && token == "(" && token.before.empty()) names.insert(name.text);
    }
    return names;
}

class Declarations {
public:
    void add_for(std::string_view name) {
        for (const Family& family : families) {
            if (is_among(name, family.names)) add_family(family, name);
        }
        // The digits of `vload4` or `vstore_half8_rte`.
        const std::string_view rest =
            name.substr(std::min(name.find_first_of("123468"), name.size()));
        const std::string_view width = rest.substr(0, rest.find('_'));
        if (name.starts_with("convert_")) {
            for (const DType from : numbers)
                add("const", text("{} {}({})", name.substr(8), name, vector_of(from, width)));
        } else if (name.starts_with("vload") || name.starts_with("vstore")) {
            // A pointer without an address space is generic if the compiler supports that, and
            // otherwise private.
            for (const char* space : {"global", "local", ""}) add_access(name, width, space);
        } else if (is_among(name,
                            "get_global_id get_group_id get_local_id get_num_groups "
                            "get_global_offset get_local_size")) {
            add("const", text("size_t {}(uint)", name));
        } else if (name == "upsample") {
            add("const", "uint upsample(ushort, ushort)");
            add("const", "ulong upsample(uint, uint)");
        } else if (name == "barrier") {
            add("convergent", "void barrier(cl_mem_fence_flags)");
        } else if (is_among(name,
                            "atomic_add atomic_cmpxchg atomic_inc atomic_max atomic_min atomic_or "
                            "atomic_sub")) {
            add_atomic(name);
        }
    }

    std::string all;

private:
    void add(std::string_view attribute, const std::string& prototype) {
        all += text("__attribute__((overloadable, {})) {};\n", attribute, prototype);
    }

    void add_family(const Family& family, std::string_view name) {
        for (const DType element : family.types) {
            const DType as_signed = smallest_of(Category::signed_integer, info(element).size);
            const DType as_unsigned = smallest_of(Category::unsigned_integer, info(element).size);
            for (const std::string_view width : widths) {
                const std::string type = vector_of(element, width);
                const std::string tested = width.empty() ? "int" : vector_of(as_signed, width);
                const std::string size = vector_of(as_unsigned, width);
                add("const",
                    render(family.prototype, fmt::make_format_args(name, type, tested, size)));
            }
        }
    }

    void add_access(std::string_view name, std::string_view width, std::string_view space) {
        const bool is_half = name.find("_half") != std::string_view::npos;
        const bool loads = name.starts_with("vload");
        for (const DType element : !is_half ? numbers : loads ? floats.first(1) : floats) {
            const std::string_view stored = is_half ? "half" : info(element).memory_type;
            const std::string type = vector_of(element, width);
            if (loads) {
                add("pure", text("{} {}(size_t, const {} {}*)", type, name, space, stored));
            } else {
                add("nothrow", text("void {}({}, size_t, {} {}*)", name, type, space, stored));
            }
        }
    }

    void add_atomic(std::string_view name) {
        for (const char* space : {"global", "local"}) {
            for (const char* type : {"int", "uint"}) {
                std::string operands = name == "atomic_inc" ? "" : text(", {}", type);
                if (name == "atomic_cmpxchg") operands += operands;
                add("nothrow", text("{0} {1}(volatile {2} {0}*{3})", type, name, space, operands));
            }
        }
    }
};

}  // namespace

std::string declare_builtins(std::string_view source) {
    Declarations declarations;
    for (const std::string_view name : called_in(source)) declarations.add_for(name);
    return declarations.all;
}

}  // namespace frit::cl
