#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "codegen/target.hpp"
#include "codegen/work.hpp"
#include "runtime/kernel_builder.hpp"

// A stencil kernel makes several sweeps over a grid in one pass over memory. It walks down the
// first axis of a tile, and each stage follows a few rows behind those that it reads. Only those
// rows are kept, in registers or in a cache. A tile also computes a halo, so tiles do not wait for
// each other.
//
// Coordinates wrap around at the grid's ends. That serves periodic edges, and is harmless
// otherwise.
namespace frit::codegen {

inline constexpr int grid_rank = 3;
/// A grid of two axes has an extent of 1 in the middle, and a grid of one axis also at the front.
using Point = std::array<std::int64_t, grid_rank>;

struct Box {
    std::int64_t extent(int axis) const { return end[axis] - first[axis]; }
    std::int64_t size() const { return extent(0) * extent(1) * extent(2); }
    bool operator==(const Box&) const = default;

    Point first{};
    Point end{1, 1, 1};
};

/// An earlier stage's value at a neighbouring point.
struct Tap {
    bool operator==(const Tap&) const = default;

    int stage;
    Point shift{};
};

inline constexpr int no_stage = -1;

/// One value on the grid. It is loaded from memory if it has no instructions.
struct Stage {
    bool is_loaded() const { return instructions.empty(); }

    DType dtype;
    Box extent;  ///< where the value has elements
    /// Of its memory, from the first point of `extent`. A loaded stage's offset is an argument.
    Point strides{};
    bool is_index = false;  ///< it is loaded from no buffer, and its elements are their places
    bool is_stored = false;

    Box box;              ///< where it is computed
    int base = no_stage;  ///< whose elements it has outside that box
    std::vector<Tap> taps;
    /// The `access` of a load is a tap, and that of a scalar is one of the program's scalars. The
    /// last instruction is the result.
    std::vector<Instruction> instructions;
};

/// Its parameters are, for each stage, a loaded one's buffer and offset and a stored one's buffer,
/// and then the scalars.
struct StencilProgram {
    Point grid;
    std::vector<Stage> stages;
    std::vector<DType> scalars;
};

/// How far beyond a tile's own points something must be right, on each side of each axis.
struct Halo {
    Point before{};
    Point after{};
};

/// When a stage is computed, and how long its rows are kept. Ages count turns of the walk.
struct Timing {
    Halo halo;
    int lag = 0;
    int oldest = 0;  ///< the greatest age at which it is read; on a GPU, at the same point of a row
    /// GPU: the ages at which neighbouring work-items read it; 0 if none does.
    int youngest_shared = 0;
    int oldest_shared = 0;

    /// GPU: how many rows it has in local memory.
    int shared_rows() const;
};

/// A program, and all else that its kernel's source depends on.
struct StencilKernel {
    /// The number of tiles along an axis.
    std::int64_t tiles(int axis) const;
    /// The age of the row that `reader` reads through `tap`.
    int age(int reader, const Tap& tap) const;
    /// The points in one row of a tile, with its halo and its padding.
    std::int64_t plane() const { return tile[1] * tile[2]; }
    /// Whether the walk is along the tiles of the last axis, as on a GPU for a grid of one axis.
    bool walks_tiles() const { return style == Style::gpu && program.grid[0] == 1; }
    std::string key() const;

    StencilProgram program;
    Style style;
    int width;  ///< of every value; 1 on a GPU
    cl::Quirks quirks;
    std::vector<Timing> timings = {};
    Halo halo = {};
    Point own = {};   ///< the extents of what a tile stores; along the walk, in turns
    Point tile = {};  ///< the extents of what it computes; along the walk, all its turns
    int lead = 0;     ///< the turns before a stage with no lag reaches the tile's first own row
    std::int64_t units = 1;  ///< tiles in all
    std::int64_t share = 1;  ///< CPU: the tiles that one work-item takes
    std::size_t global_size = 1;
    std::size_t group_size = 1;
};

/// Nothing if the program is too large for one kernel on this device.
std::optional<StencilKernel> schedule_stencil(StencilProgram program, const Target& target);

/// How many points the kernel computes for each point of the grid.
double redundancy_of(const StencilKernel& kernel);

cl::KernelSource generate_stencil_for_cpu(const StencilKernel& kernel);
cl::KernelSource generate_stencil_for_gpu(const StencilKernel& kernel);

/// The taps of a stage, and its base if it has one.
std::vector<Tap> reads_of(const Stage& stage);

}  // namespace frit::codegen
