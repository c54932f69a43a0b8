#include "cl/building/typedefs.hpp"

#include <algorithm>
#include <array>

#include "cl/building/raw_program.hpp"
#include "cl/building/source_text.hpp"
#include "ctext/scanner.hpp"
#include "support/text.hpp"

namespace frit::cl {
namespace {

// A kernel's required work-group size is a constant that the host can read without a launch. A
// probe encodes the element's dtype in the first axis, and the number of lanes in the second.
constexpr std::string_view probe_macros = R"(
#define FRIT_SAME(T, U) __builtin_types_compatible_p(T, U)
#define FRIT_LANES(T, E) \
    (FRIT_SAME(T, E) + 2 * FRIT_SAME(T, E##2) + 3 * FRIT_SAME(T, E##3) + \
     4 * FRIT_SAME(T, E##4) + 8 * FRIT_SAME(T, E##8) + 16 * FRIT_SAME(T, E##16))
#define FRIT_ANY(T, E) FRIT_LANES(T, E)
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define FRIT_DOUBLES(T, E) FRIT_LANES(T, E)
#else
#define FRIT_DOUBLES(T, E) 0
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define FRIT_HALVES(T, E) FRIT_LANES(T, E)
#else
#define FRIT_HALVES(T, E) FRIT_SAME(T, E)
#endif
)";

// The probes tell apart the dtypes in this range, which leaves out bool and the complex ones.
constexpr auto first_probed = static_cast<std::size_t>(DType::int8);
constexpr auto last_probed = static_cast<std::size_t>(DType::float64);

std::string lanes_if(const std::string& name, DType element) {
    const char* macro = element == DType::float64   ? "FRIT_DOUBLES"
                        : element == DType::float16 ? "FRIT_HALVES"
                                                    : "FRIT_ANY";
    return text("{}({}, {})", macro, name, NumberType{element}.name());
}

}  // namespace

Typedefs::Typedefs(std::string_view code, std::string_view options) {
    if (code.find("typedef") == std::string_view::npos) return;
    bool has_conditions = false;
    std::set<std::string_view> macros;
    for (const auto& [name, operands] : ctext::directives_of(code)) {
        has_conditions = has_conditions || name.starts_with("if");
        if (name == "define") macros.insert(ctext::Scanner(operands).next().text);
    }
    std::vector<std::string_view> all;
    for (const ctext::Token& token : ctext::tokenize(code)) all.push_back(token.text);
    const auto may_be_macro = [&](std::string_view word) {
        return macros.contains(word) || options.find(word) != std::string_view::npos;
    };
    constexpr std::array<std::string_view, 7> ends{";", "{", "*", "[", "struct", "union", "enum"};
    for (auto next = all.begin(); (next = std::find(next, all.end(), "typedef")) != all.end();) {
        const auto first = next + 1;
        next = std::find_first_of(first, all.end(), ends.begin(), ends.end());
        if (next == all.end() || *next != ";" || next - first < 2) continue;
        const std::vector<std::string> words(first, next - 1);
        const bool is_plain = !has_conditions && std::none_of(first, next, may_be_macro);
        const auto [entry, is_new] = all_.try_emplace(std::string(next[-1]));
        entry->second = is_new && is_plain ? number_type(join(words, " ")) : std::nullopt;
    }
}

std::string type_probes(const std::set<std::string>& names) {
    std::string all = "\n" + std::string(probe_macros);
    for (const std::string& name : names) {
        std::string number = "1";
        std::string lanes = "1";
        for (std::size_t i = first_probed; i <= last_probed; ++i) {
            const std::string count = lanes_if(name, static_cast<DType>(i));
            number += text(" + {} * !!{}", i, count);
            lanes += " + " + count;
        }
        all += text(
            "__kernel __attribute__((reqd_work_group_size({}, {}, 1)))\n"
            "void frit_type_of_{}(int {}) {{}}\n",
            number, lanes, name, unused_parameter);
    }
    return all;
}

std::optional<NumberType> probed_type(cl_program program, const Device& device,
                                      const std::string& name) {
    const RawKernel probe = create_kernel(program, "frit_type_of_" + name);
    const Info sizes = work_group_info(probe.get(), device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    const std::size_t number = sizes.as<std::size_t>(0) - 1;
    const std::size_t lanes = sizes.as<std::size_t>(1) - 1;
    if (number > last_probed || lanes < 1 || lanes > 16) return std::nullopt;
    return NumberType{static_cast<DType>(number), static_cast<unsigned>(lanes)};
}

}  // namespace frit::cl
