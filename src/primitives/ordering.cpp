#include "primitives/ordering.hpp"

#include "kernels/element_types.hpp"
#include "support/text.hpp"

namespace frit::array {
namespace {

constexpr std::string_view key_source = R"(
// An unsigned number that is in NumPy's order: zeros are equal, and all NaNs are equal and last.
M key_of(M bits) {
    const M sign = (M)1 << (8 * sizeof(M) - 1);
#if defined(INFINITE_BITS)
    const M size = bits & ~sign;
    const M ordered = (bits & sign) ? sign - size : sign + size;
    return size > INFINITE_BITS ? ~(M)0 : ordered;
#elif defined(SIGNED)
    return bits ^ sign;
#else
    return bits;
#endif
}
)";

std::string_view kind_of_key(DType dtype) {
    if (dtype == DType::float16) return "#define INFINITE_BITS 0x7c00";
    if (dtype == DType::bfloat16) return "#define INFINITE_BITS 0x7f80";
    if (dtype == DType::float32) return "#define INFINITE_BITS 0x7f800000";
    if (dtype == DType::float64) return "#define INFINITE_BITS 0x7ff0000000000000";
    return graph::is_signed(dtype) ? "#define SIGNED" : "";
}

}  // namespace

std::string ordering_of(DType dtype) {
    return text("{}{}{}", kernels::plain_bytes(graph::size_of(dtype)), kind_of_key(dtype),
                key_source);
}

}  // namespace frit::array
