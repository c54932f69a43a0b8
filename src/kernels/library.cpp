#include "kernels/library.hpp"

#include <algorithm>

#include "codegen/arithmetic.hpp"
#include "support/arithmetic.hpp"

namespace frit::kernels {
namespace {

constexpr std::string_view common =
#include "kernels/common.cl.inc"
    ;

constexpr std::int64_t items_per_core = 8;
constexpr std::int64_t least_steps_per_item = 1 << 15;  // that pay for waking another core

cl::Sizes one_axis(std::int64_t size) { return {static_cast<std::size_t>(size)}; }

void set_arguments(const cl::GeneratedKernel& kernel, cl_uint first, Library::Arguments arguments) {
    for (const Library::Argument& argument : arguments) {
        if (argument.buffer) {
            kernel.set_argument(first++, *argument.buffer);
        } else {
            kernel.set_number(first++, argument.number, sizeof argument.number);
        }
    }
}

}  // namespace

std::string Library::definitions() const {
    return text("#define GROUP {}\n#define UNROLLED {}\n", group_size(),
                codegen::unrolling(target_.unrolls));
}

std::string Library::preamble() const { return text("{}\n{}", common, definitions()); }

const std::vector<cl::GeneratedKernel>& Library::load(std::string_view source,
                                                      const std::string& preamble,
                                                      std::initializer_list<const char*> names) {
    std::pair key(source.data(), definitions() + preamble);
    if (const auto known = loaded_.find(key); known != loaded_.end()) return known->second;
    const std::string whole = text("{}\n{}\n{}", common, key.second, source);
    std::vector<cl::KernelSource> sources;
    for (const char* name : names) sources.push_back({name, {whole}, text("// {}\n", name)});
    std::vector<cl::GeneratedKernel> built = runtime_.build(sources);
    return loaded_.emplace(std::move(key), std::move(built)).first->second;
}

std::int64_t Library::share_of(std::int64_t units, std::int64_t cost) const {
    if (!is_cpu()) return 1;
    return std::max(divide_up(units, compute_units() * items_per_core),
                    divide_up(least_steps_per_item, std::max<std::int64_t>(cost, 1)));
}

cl::Range Library::range_of_units(std::int64_t units, std::int64_t share) const {
    const std::int64_t local = is_cpu() ? 1 : group_size();
    return {one_axis(round_up(divide_up(units, share), local)), one_axis(local)};
}

cl::Range Library::range_of_groups(std::int64_t groups) const {
    return {one_axis(groups * group_size()), one_axis(group_size())};
}

void Library::launch_groups(const cl::GeneratedKernel& kernel, std::int64_t groups,
                            std::int64_t bytes, Arguments arguments) {
    set_arguments(kernel, 0, arguments);
    const cl::Range range = range_of_groups(groups);
    runtime_.launch(kernel, range.global, range.local, bytes);
    runtime_.submit();
}

void Library::launch_units(const cl::GeneratedKernel& kernel, std::int64_t units, std::int64_t cost,
                           std::int64_t bytes, Arguments arguments) {
    const std::int64_t share = share_of(units, cost);
    set_arguments(kernel, 0, {units, share});
    set_arguments(kernel, 2, arguments);
    const cl::Range range = range_of_units(units, share);
    runtime_.launch(kernel, range.global, range.local, bytes);
    runtime_.submit();
}

std::string element_types(DType dtype) {
    const graph::DTypeInfo& info = graph::info(dtype);
    const bool half = dtype == DType::float16;
    return text(
        "typedef {} T;\n#define M {}\n#define LOAD(from, at) {}\n#define STORE(to, at, x) {}\n",
        info.register_type, info.memory_type, half ? "vload_half(at, from)" : "from[at]",
        half ? "vstore_half(x, at, to)" : "(to[at] = x)");
}

std::string element_types(DType dtype, graph::Op op) {
    codegen::Source source;
    codegen::Arithmetic arithmetic(source, 1);
    const std::string combined = arithmetic.apply(op, dtype, {"a", "b"});
    return text(
        "{}{}\nT combine(T a, T b) {{ return {}; }}\n#define IDENTITY {}\n", element_types(dtype),
        join(source.helpers(), "\n"), combined,
        op == "add" && graph::is_floating(dtype) ? "(T)(-0.0f)" : arithmetic.identity(op, dtype));
}

std::string plain_bytes(int size) {
    if (size == 16) return "typedef ulong2 M;\n";
    const DType dtype = graph::smallest_of(graph::Category::unsigned_integer, size);
    return text("typedef {} M;\n", graph::info(dtype).memory_type);
}

}  // namespace frit::kernels
