#include "primitives/scan.hpp"

#include "kernels/fold.hpp"
#include "support/arithmetic.hpp"

namespace frit::array {
namespace {

constexpr std::string_view serial_scan_source = R"(
// Running folds along the middle axis of [outer, n, inner].

// The fold keeps NumPy's order. A unit takes `width` neighbouring lines together.
kernel void scan_lines(UNITS, global const M *in, global M *out, long n, long inner, long width) {
    const long bands = (inner + width - 1) / width;
    FOR_EACH_UNIT {
        const long column = unit % bands * width, columns = min(width, inner - column);
        long at = unit / bands * n * inner + column;
        if (columns == 1) {
            T so_far = LOAD(in, at);
            STORE(out, at, so_far);
            for (long i = 1; i < n; ++i) {
                at += inner;
                so_far = combine(so_far, LOAD(in, at));
                STORE(out, at, so_far);
            }
            continue;
        }
        for (long j = 0; j < columns; ++j) STORE(out, at + j, LOAD(in, at + j));
        for (long i = 1; i < n; ++i) {
            at += inner;
            for (long j = at; j < at + columns; ++j) {
                STORE(out, j, combine(LOAD(out, j - inner), LOAD(in, j)));
            }
        }
    }
}
)";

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

// Tiles regroup the operation, so they do not suit float16, which NumPy rounds at each step.
bool scans_in_tiles(Op op, DType dtype, const Lines& lines) {
    // In another order a product of floats can overflow, and then meet a zero.
    const bool regroups = op == "add" || (op == "multiply" && !graph::is_floating(dtype)) ||
                          op == "maximum" || op == "minimum";
    const bool coalesces = lines.inner >= 32 && lines.outer * lines.inner >= lines_to_fill_gpu;
    return regroups && !graph::is_half(dtype) && lines.length > short_line && !coalesces;
}

// The totals of the tiles are scanned in turn. They use the same kernels however few they are,
// which saves a build.
void launch_tiled_scan(Launches& launches, const std::string& preamble, const Operand& in,
                       const Operand& out, const Lines& lines) {
    const std::int64_t count = lines.outer * lines.inner;
    const std::int64_t span = std::int64_t{kernels::tile_items} * launches.group_size();
    const std::int64_t tiles = divide_up(lines.length, span);
    const auto launch = [&](const char* name, const kernels::Argument& totals, std::int64_t bytes) {
        launches.launch_groups({kernels::fold_source, preamble, name},
                               {.count = count * tiles, .bytes = bytes},
                               {totals, lines.length, tiles, span, in, out, lines.inner});
    };
    if (tiles == 1) return launch("scan_tiles", kernels::null_buffer, 2 * in.bytes());
    const Operand totals = launches.scratch(in.dtype, count * tiles);
    const Operand running = launches.scratch(in.dtype, count * tiles);
    launch("fold_tiles", totals, in.bytes());
    launch_tiled_scan(launches, preamble, totals, running, {count, tiles, 1});
    launch("scan_tiles", running, 2 * in.bytes());
}

/// The input has the three axes of `Lines`.
struct Scan {
    static constexpr Traits traits{"scan"};

    Op op;

    static Specs results(std::span<const Spec> inputs) { return {inputs[0]}; }

    void launch(Launches& launches) const {
        const Operand in = launches.input(0);
        launch_scan(launches, op, in, launches.result(0), {in.shape[0], in.shape[1], in.shape[2]});
    }

    // An element is in every later sum, so its gradient is the running sum from the other end.
    Gradient gradient(std::span<const Input> /*inputs*/, const Results& /*results*/) const {
        if (op != "add") return {.name = text("{}.accumulate", op->name)};
        const auto rule = [](GradientFlow& flow) {
            const Slice backwards{.step = -1};
            const NDArray sums = scan("add", slice_along(flow.gradient(), 1, backwards), 1);
            flow.give(0, slice_along(sums, 1, backwards));
        };
        return {rule, Saves::nothing};
    }
};

}  // namespace

void launch_scan(Launches& launches, Op op, const Operand& in, const Operand& out,
                 const Lines& lines) {
    const std::string types = kernels::element_types(in.dtype, op, launches.quirks());
    if (!launches.is_cpu() && scans_in_tiles(op, in.dtype, lines)) {
        const std::string preamble =
            text("{}#define ITEMS {}{}", types, kernels::tile_items, tiled_operands);
        return launch_tiled_scan(launches, preamble, in, out, lines);
    }
    const std::int64_t width = launches.is_cpu() ? std::min(cpu_band, lines.inner) : 1;
    launches.launch_units(
        {serial_scan_source, types, "scan_lines"},
        {lines.outer * divide_up(lines.inner, width), lines.length * width, 2 * in.bytes()},
        {in, out, lines.length, lines.inner, width});
}

// The scan takes the axes in their memory order, which is also NumPy's order for the result.
NDArray scan(Op op, const NDArray& array, int axis) {
    const Dims lying = memory_order(array.layout());
    const NDArray rows = array.view(permute(array.layout(), lying));
    const auto place = static_cast<int>(std::ranges::find(lying, axis) - lying.begin());
    const Dims lines{select(rows.shape(), graph::all_axes(place)).product(), array.shape()[axis],
                     select(rows.shape(), ~graph::all_axes(place + 1)).product()};
    const NDArray result =
        record(Scan{op}, {reshape(rows, lines)})[0].view(dense_in_order(array.shape(), lying));
    result.set_inherits_order(!result.layout().is_contiguous());
    return result;
}

}  // namespace frit::array
