#include "kernels/scan.hpp"

#include "support/arithmetic.hpp"
#include "support/text.hpp"

namespace frit::kernels {
namespace {

constexpr std::string_view source =
#include "kernels/scan.cl.inc"
    ;

constexpr int items = 11;
constexpr std::int64_t cpu_band = 2048;  // lines whose last row stays in the first cache
constexpr std::int64_t lines_to_fill_gpu = 1 << 14;
constexpr std::int64_t short_line = 64;

// Tiles regroup the operation. A float16 must round at each step, as NumPy's does.
bool suits_tiles(graph::Op op, DType dtype, const Lines& lines) {
    // In another order a product of floats can overflow, and then meet a zero.
    const bool regroups = op == "add" || (op == "multiply" && !graph::is_floating(dtype)) ||
                          op == "maximum" || op == "minimum";
    const bool coalesces = lines.inner >= 32 && lines.outer * lines.inner >= lines_to_fill_gpu;
    return regroups && dtype != DType::float16 && lines.length > short_line && !coalesces;
}

}  // namespace

runtime::Block scan(Library& library, graph::Op op, DType dtype, const runtime::Block& in,
                    const Lines& lines) {
    const int size = graph::size_of(dtype);
    const std::int64_t bytes = lines.size() * size;
    if (library.is_cpu() || !suits_tiles(op, dtype, lines)) {
        const auto& kernels = library.load(source, element_types(dtype, op), {"scan_lines"});
        const std::int64_t width = library.is_cpu() ? std::min(cpu_band, lines.inner) : 1;
        runtime::Block out = library.allocate(lines.size(), size);
        library.launch_units(kernels[0], lines.outer * divide_up(lines.inner, width),
                             lines.length * width, 2 * bytes,
                             {in, out, lines.length, lines.inner, width});
        return out;
    }
    const auto& kernels =
        library.load(source, text("{}#define ITEMS {}\n", element_types(dtype, op), items),
                     {"fold_tiles", "scan_tiles"});
    const std::int64_t count = lines.outer * lines.inner;
    const std::int64_t tiles = divide_up(lines.length, std::int64_t{items} * library.group_size());
    runtime::Block totals = library.allocate(count * tiles, size);
    if (tiles > 1) {
        library.launch_groups(kernels[0], count * tiles, bytes,
                              {in, totals, lines.length, lines.inner, tiles});
        totals = scan(library, op, dtype, totals, {count, tiles, 1});
    }
    runtime::Block out = library.allocate(lines.size(), size);
    library.launch_groups(kernels[1], count * tiles, 2 * bytes,
                          {in, out, totals, lines.length, lines.inner, tiles});
    return out;
}

}  // namespace frit::kernels
