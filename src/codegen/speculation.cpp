#include "codegen/speculation.hpp"

namespace frit::codegen {
namespace {

// Each corrects the hardware's estimate by an exact remainder. The tests make sure that the
// remainder does not underflow. Zeros, subnormals, infinities and overflows lead to NaN or 0, which
// fail them.
constexpr std::string_view speculative_root = R"(
float inverse;
asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(a));
const float rough = a * inverse, root = fma(fma(-rough, rough, a), 0.5f * fabs(inverse), rough);
*usual &= root > 0x1p-50f;
return root;)";

constexpr std::string_view speculative_quotient = R"(
float inverse;
asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(b));
inverse = fma(fma(-b, inverse, 1.0f), inverse, inverse);
const float rough = a * inverse, quotient = fma(fma(-b, rough, a), inverse, rough);
*usual &= (fabs(a) > 0x1p-100f) & (fabs(quotient) > 0x1p-100f);
return quotient;)";

}  // namespace

bool has_speculative_form(const Instruction& instruction) {
    return instruction.action == Action::apply && instruction.dtype == DType::float32 &&
           (instruction.op == "sqrt" || instruction.op == "divide");
}

std::string speculative_operation(Source& source, const Instruction& instruction,
                                  const std::function<std::string(int)>& name) {
    const std::string a = name(instruction.operands[0]);
    if (instruction.op == "sqrt") {
        return text(
            "{}({}, &usual)",
            source.function("float", "speculative_root", "float a, bool* usual", speculative_root),
            a);
    }
    return text("{}({}, {}, &usual)",
                source.function("float", "speculative_quotient", "float a, float b, bool* usual",
                                speculative_quotient),
                a, name(instruction.operands[1]));
}

}  // namespace frit::codegen
