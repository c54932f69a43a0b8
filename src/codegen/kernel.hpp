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
    /// A hand-written kernel computes the sums, and generated code finishes each one.
    product,
};

/// Where the elements of one step lie, in the GPU style. The accesses of neighbouring work-items
/// always coalesce.
enum class Spacing : std::uint8_t {
    vector,  ///< adjacent and aligned, so that they move as one
    spread,  ///< evenly over a line
    /// In neighbouring lines, so that stencils and transposes find their reads in the cache.
    stacked,
};

/// What a kernel's source knows of a stride.
enum class Stride : std::uint8_t { zero, one, any };

struct AccessForm {
    int buffer = no_buffer;
    std::vector<Stride> strides;
    bool by_part = false;
};

/// The part of a matrix product that a work-group computes at a time. The `item_` sizes are a
/// work-item's share of it, or on tensor cores a warp's or a warpgroup's.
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
    int sum = -1;  ///< its instruction
    DType multiplied =
        DType::float32;  ///< the sums' dtype, or that of two factors of the same half
    int first_row_axis = 0;
    int first_column_axis = 0;
    std::array<Factor, 2> factors;  ///< left and right
    Tile tile;
};

/// Everything that a kernel's source depends on, which excludes the values of extents, strides,
/// offsets and scalars. The outer axes come first and number the rows. The inner axes run along a
/// row.
struct Kernel {
    Style style = Style::gpu;
    Schedule schedule = Schedule::map;
    int outer_rank = 0;
    int inner_rank = 1;
    /// How many elements a work-item takes in one step.
    int width = 1;
    Spacing spacing = Spacing::spread;
    /// In the GPU style, the number of steps whose loads are issued together, or of results in a
    /// product. In the CPU style, the number of rows or parts that advance together.
    int batch = 1;
    /// If a work-item takes at most this many steps over a row, it holds values between passes.
    int held_steps = 0;
    /// In the GPU style, a value above 0 means that the whole work-group is one team, and that each
    /// member takes at least this many steps.
    int sure_steps = 0;
    int group_size = 1;
    bool wide_index = true;
    bool unrolled = false;
    bool shuffles = false;
    bool speculates = false;  ///< see speculation.hpp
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
