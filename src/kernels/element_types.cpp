#include "kernels/element_types.hpp"

#include "codegen/arithmetic.hpp"

namespace frit::kernels {

std::string element_types(DType dtype) {
    const graph::DTypeInfo& info = graph::info(dtype);
    const bool half = graph::is_half(dtype);
    return text(
        "{}typedef {} T;\n#define M {}\n#define LOAD(from, at) {}\n#define STORE(to, at, x) {}\n",
        dtype == DType::bfloat16 ? codegen::bfloat_functions() : "", info.register_type,
        info.memory_type, half ? text("vload_{}(at, from)", info.memory_type) : "from[at]",
        half ? text("vstore_{}(x, at, to)", info.memory_type) : "(to[at] = x)");
}

std::string element_types(DType dtype, graph::Op op, cl::Quirks quirks) {
    codegen::Source source;
    codegen::Arithmetic arithmetic(source, 1, quirks);
    const std::string combined = arithmetic.apply(op, dtype, {"a", "b"});
    return text(
        "{}{}\nT combine(T a, T b) {{ return {}; }}\n#define IDENTITY {}\n", element_types(dtype),
        join(source.helpers(), "\n"), combined,
        op == "add" && graph::is_floating(dtype) ? "(T)(-0.0f)" : arithmetic.identity(op, dtype));
}

std::string comparing(DType given, DType compared, cl::Quirks quirks) {
    codegen::Source source;
    codegen::Arithmetic arithmetic(source, 1, quirks);
    const std::string converted = arithmetic.flushes(given)
                                      ? arithmetic.convert("x", given, compared)
                                      : text("({})(x)", graph::info(compared).memory_type);
    const std::string order = arithmetic.order("x", compared);
    return text("{}#define CONVERTED(x) ({})\n#define ORDER(x) ({})\n", join(source.helpers(), ""),
                converted, order);
}

std::string plain_bytes(int size) {
    if (size == 16) return "typedef ulong2 M;\n";
    const DType dtype = graph::smallest_of(graph::Category::unsigned_integer, size);
    return text("typedef {} M;\n", graph::info(dtype).memory_type);
}

}  // namespace frit::kernels
