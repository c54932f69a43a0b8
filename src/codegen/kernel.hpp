#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "codegen/target.hpp"
#include "codegen/work.hpp"

namespace frit::codegen {

enum class Schedule : std::uint8_t {
    map,      ///< no reduction: the whole domain is one row
    rows,     ///< the fastest axis is reduced
    columns,  ///< the fastest axis is kept
    product,  ///< a written kernel makes the sums, and the generated code finishes each
};

/// Where the elements of one step are, in the GPU style. Neighbouring work-items always coalesce.
enum class Spacing : std::uint8_t {
    vector,   ///< adjacent and aligned, so that they move as one
    spread,   ///< evenly over a line
    stacked,  ///< in neighbouring lines, which share in the cache what stencils and transposes read
};

/// What a kernel's source knows of a stride.
enum class Stride : std::uint8_t { zero, one, any };

struct AccessForm {
    int buffer = no_buffer;
    std::vector<Stride> strides;
    bool by_part = false;
};

/// The part of a matrix product that a work-group makes at a time, and a work-item's part of that;
/// on tensor cores, a warp's or a warpgroup's.
struct Tile {
    int rows = 0;
    int columns = 0;
    int depth = 0;
    int item_rows = 1;
    int item_columns = 1;
    int lanes = 1;  ///< of its vectors
    Cores cores = Cores::plain;
    bool emulated = false;

    constexpr int items() const {
        return rows / item_rows * (columns / item_columns) * items_together(cores);
    }
};

struct Factor {
    int load = -1;             ///< its instruction
    bool along_depth = false;  ///< the direction in which it is fetched
    int run = 1;               ///< elements that are fetched at once
};

/// The outer axes of a product are those of the batch, then of the rows, then of the columns.
struct ProductForm {
    int sum = -1;                       ///< its instruction
    DType multiplied = DType::float32;  ///< that of the sums, or float16 if both factors are
    int first_row_axis = 0;
    int first_column_axis = 0;
    std::array<Factor, 2> factors;  ///< left and right
    Tile tile;
};

/// All that a kernel's source depends on. It has no extent, stride, offset or scalar in it.
/// Its axes are the outer ones, which number the rows, then the inner ones, which run along a row.
struct Kernel {
    Style style = Style::gpu;
    Schedule schedule = Schedule::map;
    int outer_rank = 0;
    int inner_rank = 1;
    /// How many elements a work-item takes in one step.
    int width = 1;
    Spacing spacing = Spacing::spread;
    /// GPU: how many steps' loads are issued together; in a product, how many results'.
    /// CPU: how many rows, or parts, advance together.
    int batch = 1;
    /// Values are held between passes over a row of at most this many steps per work-item.
    int held_steps = 0;
    /// GPU: if any, the whole work-group is one team, and each member has at least these steps.
    int sure_steps = 0;
    int group_size = 1;
    bool wide_index = true;
    bool unrolled = false;
    bool shuffles = false;
    cl::Quirks quirks;
    std::vector<BufferUse> buffers;
    std::vector<AccessForm> accesses;
    std::vector<Instruction> instructions;
    ProductForm product;

    int rank() const { return outer_rank + inner_rank; }
    /// The axis that a step's elements lie along.
    int step_axis() const;
    /// Whether an access moves along a row, not only from row to row.
    bool moves_in_row(const AccessForm& access) const;

    /// Equal keys mean equal source.
    std::string key() const;
};

enum class Role : std::uint8_t {
    buffer,       ///< of that number
    scalar,       ///< of that instruction
    offset,       ///< of that access
    stride,       ///< of that access, along `axis`
    part_stride,  ///< of that access
    extent,       ///< of `axis`
    rows,         ///< or the tiles of a product
    parts,
    span,   ///< steps in a part
    share,  ///< GPU: log2 of the work-items on one part. CPU: the parts that one work-item takes
    tile_rows,
    tile_columns,
};

struct Parameter {
    Role role;
    int subject = 0;
    int axis = 0;
};

/// The kernel's parameters, in order.
std::vector<Parameter> parameters(const Kernel& kernel);

}  // namespace frit::codegen
