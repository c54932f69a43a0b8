// A work-group is one plane of a tile, with a work-item for each point. A work-item keeps its own
// point of each stage's recent rows in registers: `s3_2` is stage 3 as it was two turns ago. Values
// pass between neighbours through rings of rows in local memory, which takes one barrier for each
// turn.

#include <algorithm>

#include "codegen/stencil/writer.hpp"

namespace frit::codegen {
namespace {

class GpuStencilWriter : public StencilWriter {
public:
    explicit GpuStencilWriter(const StencilKernel& kernel)
        : StencilWriter(kernel),
          walked_(kernel.walks_tiles() ? 2 : 0),
          advance_(kernel.walks_tiles() ? kernel.own[2] : 1) {
        for (int stage = 0; stage < stage_count(); ++stage) {
            last_lag_ = std::max(last_lag_, kernel.timings[stage].lag);
            for (const Tap& tap : stage_at(stage).taps)
                padding_ = std::max(padding_, std::abs(sideways(tap)));
        }
        locate_tile();
        declare_rows();
        source_.line("#pragma unroll 2");  // a ring of two rows then has constant places
        source_.open("for (int turn = 0; turn < count + {}; ++turn)",
                     kernel.tile[0] - kernel.own[0]);
        for (int stage = 0; stage < stage_count(); ++stage) write_stage(stage);
        end_turn();
        source_.close();
    }

    cl::KernelSource finish() const {
        const std::string name = kernel_name();
        return {
            name, source_.helpers(),
            text("__attribute__((reqd_work_group_size({}, 1, 1)))\nkernel void {}({}) {{\n{}}}\n",
                 kernel_.group_size, name, parameter_list(true), source_.body())};
    }

private:
    std::int64_t sideways(const Tap& tap) const {
        return tap.shift[1] * kernel_.tile[2] + tap.shift[2];
    }

    Coordinates point_of(int stage) const {
        Coordinates at{"0", "i1", "i2"};
        at[walked_] = text("walk{}", kernel_.timings[stage].lag);
        return at;
    }

    // `first` and `count` are the tile's own turns, and `owns` says whether this point is its own.
    void locate_tile() {
        const char* index = index_type();
        const std::int64_t across = kernel_.walks_tiles() ? 1 : kernel_.tiles(1) * kernel_.tiles(2);
        const std::int64_t turns = kernel_.walks_tiles() ? kernel_.tiles(2) : grid_[0];
        source_.line("const int me = get_local_id(0), unit = get_group_id(0);");
        source_.line("const {0} first = ({0})(unit / {1}) * {2};", index, across, kernel_.own[0]);
        source_.line("const int count = min(({0}){1}, ({0}){2} - first);", index, kernel_.own[0],
                     turns);
        source_.line("const int x1 = me / {0} - {1}, x2 = me % {0} - {2};", kernel_.tile[2],
                     kernel_.halo.before[1], kernel_.halo.before[2]);
        std::string owns =
            text("((uint)x1 < {}) & ((uint)x2 < {})", kernel_.own[1], kernel_.own[2]);
        if (!kernel_.walks_tiles()) {
            source_.line("const {} at1 = unit % {} / {} * {} + x1;", index, across,
                         kernel_.tiles(2), kernel_.own[1]);
            source_.line("const {0} at2 = ({0})(unit % {1}) * {2} + x2;", index, kernel_.tiles(2),
                         kernel_.own[2]);
            source_.line("const {} i1 = {}, i2 = {};", index, wrapped("at1", 1), wrapped("at2", 2));
            owns += text(" & (at1 < {}) & (at2 < {})", grid_[1], grid_[2]);
        }
        source_.line("const bool owns = {};", owns);
        for (int lag = 0; lag <= last_lag_; ++lag)
            source_.line("{} walk{} = {};", index, lag, wrapped(position("first", lag), walked_));
    }

    // Along the walk, before it is wrapped.
    std::string position(const std::string& turn, int lag) const {
        const std::string own = text("{} - {}", turn, kernel_.lead + lag);
        return kernel_.walks_tiles() ? text("({}) * {} + x2", own, advance_) : own;
    }

    // Points in the halo compute on what has not been written yet. Their results are never stored.
    void declare_rows() {
        for (int stage = 0; stage < stage_count(); ++stage) {
            const Timing& timing = kernel_.timings[stage];
            for (int age = 1; age <= timing.oldest; ++age)
                source_.line("{} s{}_{} = 0;", element_type(stage), stage, age);
            if (timing.shared_rows() == 0) continue;
            const std::int64_t size = timing.shared_rows() * ring_row() + padding_;
            source_.line("local {} ring{}[{}];", element_type(stage), stage, size);
            source_.line("for (int i = me; i < {}; i += {}) ring{}[i] = 0;", size, kernel_.plane(),
                         stage);
        }
        source_.line("barrier(CLK_LOCAL_MEM_FENCE);");
    }

    std::int64_t ring_row() const { return kernel_.plane() + padding_; }

    // The row that was shared `turns_ago`, at the work-item that is `distance` from this one.
    std::string shared(int stage, int turns_ago, std::int64_t distance) const {
        return text("ring{}[((turn - {}) & {}) * {} + me + {}]", stage, turns_ago,
                    kernel_.timings[stage].shared_rows() - 1, ring_row(), padding_ + distance);
    }

    std::string read(int reader, const Tap& tap) const {
        const int age = kernel_.age(reader, tap);
        if (tap.shift[1] == 0 && tap.shift[2] == 0) return text("s{}_{}", tap.stage, age);
        return shared(tap.stage, age - (kernel_.timings[tap.stage].youngest_shared - 1),
                      sideways(tap));
    }

    void write_stage(int stage) {
        const Stage& own = stage_at(stage);
        const Coordinates at = point_of(stage);
        source_.line("{} s{}_0 = {};", element_type(stage), stage,
                     own.base == no_stage ? "0" : read(stage, {own.base}));
        source_.open("if ({})", is_inside(own.is_loaded() ? own.extent : own.box, at));
        const std::string value =
            own.is_loaded() ? loaded(stage, at)
                            : compute(stage, [&](const Tap& tap) { return read(stage, tap); });
        source_.line("s{}_0 = {};", stage, value);
        source_.close();
        if (!own.is_stored) return;
        const int lag = kernel_.timings[stage].lag;
        const std::string within =
            kernel_.walks_tiles() ? text(" & ({} < {})", position("first + turn", lag), grid_[2])
                                  : "";
        source_.open("if (owns & ((uint)(turn - {}) < (uint)count){} & {})", kernel_.lead + lag,
                     within, is_inside(own.extent, at));
        store(stage, at, text("s{}_0", stage));
        source_.close();
    }

    void end_turn() {
        for (int stage = 0; stage < stage_count(); ++stage) {
            const Timing& timing = kernel_.timings[stage];
            if (timing.shared_rows() > 0)
                source_.line("{} = s{}_{};", shared(stage, 0, 0), stage,
                             timing.youngest_shared - 1);
            for (int age = timing.oldest; age > 0; --age)
                source_.line("s{0}_{1} = s{0}_{2};", stage, age, age - 1);
        }
        for (int lag = last_lag_; lag > 0; --lag) source_.line("walk{} = walk{};", lag, lag - 1);
        source_.line("walk0 += walk0 < {} ? {} : {};", grid_[walked_] - advance_, advance_,
                     advance_ - grid_[walked_]);
        source_.line("barrier(CLK_LOCAL_MEM_FENCE);");
    }

    int walked_;            ///< the axis
    std::int64_t advance_;  ///< along it, in one turn
    int last_lag_ = 0;
    std::int64_t padding_ = 0;  ///< around each row of a ring, for the work-items at a tile's edge
};

}  // namespace

cl::KernelSource generate_stencil_for_gpu(const StencilKernel& kernel) {
    return GpuStencilWriter(kernel).finish();
}

}  // namespace frit::codegen
