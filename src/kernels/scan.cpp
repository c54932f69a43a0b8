#include "kernels/scan.hpp"

#include "support/arithmetic.hpp"
#include "support/text.hpp"

namespace frit::kernels {
namespace {

constexpr std::string_view scan_source =
#include "kernels/scan.cl.inc"
    ;

constexpr std::string_view tiled_source =
#include "kernels/fold.cl.inc"
    ;

constexpr std::string_view tiled_operands = R"(
#define OPERANDS global const T *in, global T *out, long inner
#define ENTER const long start = line / inner * n * inner + line % inner;
#define FETCH(i) in[start + (i) * inner]
#define FOLD_TILES fold_tiles
#define TOTAL(x) (totals[get_group_id(0)] = x)
#define SCAN_TILES scan_tiles
#define EMIT(i, item, before) (out[start + (i) * inner] = item)
)";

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

std::string_view fold_source() { return tiled_source; }

runtime::Block scan(Library& library, graph::Op op, DType dtype, const runtime::Block& in,
                    const Lines& lines) {
    const int size = graph::size_of(dtype);
    const std::int64_t bytes = lines.size() * size;
    if (library.is_cpu() || !suits_tiles(op, dtype, lines)) {
        const auto& kernels = library.load(scan_source, element_types(dtype, op), {"scan_lines"});
        const std::int64_t width = library.is_cpu() ? std::min(cpu_band, lines.inner) : 1;
        runtime::Block out = library.allocate(lines.size(), size);
        library.launch_units(kernels[0], lines.outer * divide_up(lines.inner, width),
                             lines.length * width, 2 * bytes,
                             {in, out, lines.length, lines.inner, width});
        return out;
    }
    const auto& kernels = library.load(
        tiled_source,
        text("{}#define ITEMS {}{}", element_types(dtype, op), tile_items, tiled_operands),
        {"fold_tiles", "scan_tiles"});
    const std::int64_t count = lines.outer * lines.inner;
    const std::int64_t span = std::int64_t{tile_items} * library.group_size();
    const std::int64_t tiles = divide_up(lines.length, span);
    runtime::Block totals = library.allocate(count * tiles, size);
    runtime::Block out = library.allocate(lines.size(), size);
    const auto launch = [&](int kernel, std::int64_t moved) {
        library.launch_groups(kernels[kernel], count * tiles, moved,
                              {totals, lines.length, tiles, span, in, out, lines.inner});
    };
    if (tiles > 1) {
        launch(0, bytes);
        totals = scan(library, op, dtype, totals, {count, tiles, 1});
    }
    launch(1, 2 * bytes);
    return out;
}

}  // namespace frit::kernels
