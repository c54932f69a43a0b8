// A work-item takes whole tiles. Each stage has a ring of its recent rows on the stack, and
// computes a row in vectors of the device's one width, as every kernel of the CPU style does. `x`
// counts the columns of a tile, and a box can appear in those up to three times, since the grid
// wraps around.

#include <algorithm>

#include "codegen/stencil/writer.hpp"

namespace frit::codegen {
namespace {

constexpr int cache_line = 64;

// See `Quirk::ignores_prefetch`.
constexpr const char* prefetch_macro = R"(#if defined(__x86_64__) || defined(__aarch64__)
#define STENCIL_PREFETCH(at) __builtin_prefetch((const void*)(ulong)(at), 0, 2)
#else
#define STENCIL_PREFETCH(at)
#endif
)";

class CpuStencilWriter : public StencilWriter {
public:
    explicit CpuStencilWriter(const StencilKernel& kernel)
        : StencilWriter(kernel),
          padding_(std::max(kernel.width, 16)),
          pitch_(kernel.tile[2] + padding_) {
        source_.require(prefetch_macro);
        declare_rings();
        source_.open("for (long unit = item * {0}; unit < min((item + 1) * {0}, {1}L); ++unit)",
                     kernel.share, kernel.units);
        locate_tile();
        source_.open("for (long turn = 0; turn < count0 + {}; ++turn)",
                     kernel.tile[0] - kernel.own[0]);
        for (int stage = 0; stage < stage_count(); ++stage) write_stage(stage);
        source_.close(2);
    }

    // See `Quirk::compiles_kernel_body_thrice`.
    cl::KernelSource finish() const {
        return {kernel_name(), source_.helpers(),
                text("__attribute__((noinline))\nvoid {0}_item(long item,{1}) {{\n{2}}}\n\n"
                     "__attribute__((reqd_work_group_size(1, 1, 1)))\nkernel void {0}({1}) {{\n"
                     "    {0}_item(get_global_id(0),{3});\n}}\n",
                     kernel_name(), parameter_list(true), source_.body(), parameter_list(false))};
    }

private:
    int ring_rows(int stage) const { return kernel_.timings[stage].oldest + 1; }

    // Vectors reach a little beyond what is needed, where they must not meet slow subnormal
    // numbers.
    void declare_rings() {
        for (int stage = 0; stage < stage_count(); ++stage) {
            source_.line("{} ring{}[{}] __attribute__((aligned(64))) = {{0}};", element_type(stage),
                         stage, ring_rows(stage) * kernel_.tile[1] * pitch_ + padding_);
        }
    }

    // `first` is where the tile's own points start on an axis, and `count` is how many it has.
    void locate_tile() {
        const std::int64_t across = kernel_.tiles(1) * kernel_.tiles(2);
        const Coordinates tile{text("unit / {}", across),
                               text("unit % {} / {}", across, kernel_.tiles(2)),
                               text("unit % {}", kernel_.tiles(2))};
        for (int axis = 0; axis < grid_rank; ++axis) {
            source_.line("const long first{0} = {1} * {2}, count{0} = min({2}L, {3} - first{0});",
                         axis, tile[axis], kernel_.own[axis], grid_[axis]);
        }
        source_.line("const long left = first2 - {};", kernel_.halo.before[2]);
    }

    // The start of the line that is `shift` from line `y`, in a row of that age.
    std::string line_of(int stage, int age, std::int64_t shift = 0) const {
        return text("ring{} + ((turn + {}) % {} * {} + y + {}) * {} + {}", stage,
                    ring_rows(stage) - age, ring_rows(stage), kernel_.tile[1],
                    kernel_.halo.before[1] + shift, pitch_, padding_);
    }

    void write_stage(int stage) {
        const Stage& own = stage_at(stage);
        const Timing& timing = kernel_.timings[stage];
        const Halo& halo = timing.halo;
        const int delay = kernel_.lead + timing.lag;
        source_.open("if (turn >= {} && turn < count0 + {})", delay - halo.before[0],
                     delay + halo.after[0]);
        source_.line("const long i0 = {};", wrapped(text("first0 + turn - {}", delay), 0));
        source_.line("const long begin = {}, end = count2 + {};",
                     kernel_.halo.before[2] - halo.before[2],
                     kernel_.halo.before[2] + halo.after[2]);
        source_.open("for (long y = {}; y < count1 + {}; ++y)", -halo.before[1], halo.after[1]);
        source_.line("const long i1 = {};", wrapped("first1 + y", 1));
        source_.line("{}* const line = {};", element_type(stage), line_of(stage, 0));
        own.is_loaded() ? load_line(stage) : compute_line(stage);
        if (own.is_stored) store_line(stage, delay);
        source_.close(2);
    }

    // Opens a loop over the images of the columns from `first` to `end`, each from `from` to `to`.
    void open_images(std::int64_t first, std::int64_t end) {
        source_.line("#pragma nounroll");
        source_.open("for (long image = {} - left; image < end; image += {})", -grid_[2], grid_[2]);
        source_.line("const long from = max(begin, image + {}), to = min(end, image + {});", first,
                     end);
    }

    void load_line(int stage) {
        const Box& extent = stage_at(stage).extent;
        source_.open("if ({})", is_inside(extent, {"i0", "i1"}, 2));
        open_images(extent.first[2], extent.end[2]);
        source_.line("for (long x = from; x < to; ++x) line[x] = {};",
                     loaded(stage, {"i0", "i1", "(x - image)"}));
        source_.close(2);
    }

    // Loads and stores come in bursts, and would leave the memory idle while the stages compute. So
    // each wide stage fetches its share of the lines that the next turn will load and store.
    std::vector<std::string> plan_prefetches(int stage) {
        int sharers = 0;
        int earlier = 0;
        for (int other = 0; other < stage_count(); ++other) {
            sharers += is_wide(other) ? 1 : 0;
            earlier += is_wide(other) && other < stage ? 1 : 0;
        }
        std::vector<std::string> addresses;
        for (int other = 0; other < stage_count() && is_wide(stage); ++other) {
            const Stage& moved = stage_at(other);
            if (moved.is_index || moved.strides[2] != 1 || !(moved.is_loaded() || moved.is_stored))
                continue;
            const int ahead = kernel_.timings[stage].lag - kernel_.timings[other].lag + 1;
            const Coordinates start{text("(i0 + {})", ahead), "i1",
                                    text("(left + {})", grid_[0] == 1 ? kernel_.own[2] : 0)};
            source_.line("global const {}* const next{} = {};", element_type(other), other,
                         address_of(other, start));
            const int elements_in_line = cache_line / graph::size_of(moved.dtype);
            for (int skip = 0; skip * sharers < kernel_.width; skip += elements_in_line) {
                addresses.push_back(text("next{} + (ulong)(x + {}) / {} + {}", other,
                                         earlier * kernel_.tile[2], sharers, skip));
            }
        }
        return addresses;
    }

    void compute_line(int stage) {
        const Stage& own = stage_at(stage);
        source_.line("const bool crosses_box = {};", is_inside(own.box, {"i0", "i1"}, 2));
        source_.open("if (crosses_box)");
        for (std::size_t i = 0; i < own.taps.size(); ++i) {
            const Tap& tap = own.taps[i];
            source_.line("const {}* const tap{} = {} + {};", element_type(tap.stage), i,
                         line_of(tap.stage, kernel_.age(stage, tap), tap.shift[1]), tap.shift[2]);
        }
        const std::vector<std::string> prefetches = plan_prefetches(stage);
        open_images(own.box.first[2], own.box.end[2]);
        source_.open("if (from < to) for (long x = from & {}; x < to; x += {})", -kernel_.width,
                     kernel_.width);
        for (const std::string& address : prefetches)
            source_.line("STENCIL_PREFETCH({});", address);
        const std::string result = compute(stage, [&](const Tap& tap) {
            return text("((const {}*)(tap{} + x))->lanes",
                        unaligned_vector(source_, arithmetic_.type(stage_at(tap.stage).dtype)),
                        std::ranges::find(own.taps, tap) - own.taps.begin());
        });
        source_.line("(({}*)(line + x))->lanes = {};",
                     unaligned_vector(source_, arithmetic_.type(own.dtype)), result);
        source_.close(3);
        if (own.base != no_stage) keep_base(stage);
    }

    // It comes after the vectors, which may have overrun the box.
    void keep_base(int stage) {
        const Stage& own = stage_at(stage);
        source_.line("const {}* const base = {};", element_type(stage),
                     line_of(own.base, kernel_.age(stage, {own.base})));
        source_.line("#pragma nounroll");
        source_.open("for (long image = {} - left; image < end; image += {})", -2 * grid_[2],
                     grid_[2]);
        source_.line("const long from = max(begin, image + (crosses_box ? {} : {}));",
                     own.box.end[2], own.box.first[2]);
        source_.line("const long to = min(end, image + {});", own.box.first[2] + grid_[2]);
        source_.line("for (long x = from; x < to; ++x) line[x] = base[x];");
        source_.close();
    }

    void store_line(int stage, int delay) {
        const Box& extent = stage_at(stage).extent;
        source_.open("if ((ulong)(turn - {}) < count0 && (ulong)y < count1 && ({}))", delay,
                     is_inside(extent, {"i0", "i1"}, 2));
        source_.open("for (long i2 = max(first2, {}L); i2 < min(first2 + count2, {}L); ++i2)",
                     extent.first[2], extent.end[2]);
        store(stage, {"i0", "i1", "i2"}, "line[i2 - left]");
        source_.close(2);
    }

    std::int64_t padding_;  ///< around each line, for the vectors at a tile's edge
    std::int64_t pitch_;
};

}  // namespace

cl::KernelSource generate_stencil_for_cpu(const StencilKernel& kernel) {
    return CpuStencilWriter(kernel).finish();
}

}  // namespace frit::codegen
