#include "engine/engine.hpp"
#include "primitives/blocks/numbers.hpp"
#include "support/arithmetic.hpp"

namespace frit::array {
namespace {

constexpr std::string_view triangles_source =
#include "primitives/blocks/numbers.cl.inc"

#include "primitives/blocks/triangles.cl.inc"
    ;

constexpr std::int64_t sides_in_a_tile = 16;

std::int64_t widest_block(DType dtype, int local_memory) {
    const auto bytes = [&](std::int64_t width) {
        return (width * (width + 1) / 2 + width * sides_in_a_tile) * graph::size_of(dtype);
    };
    std::int64_t width = widest_block_of(dtype);
    while (width > 1 && bytes(width) >= local_memory) width /= 2;
    return width;
}

WrittenKernel triangles_kernel(const Launches& launches, const char* name) {
    const Operand blocks = launches.input(0);
    return {triangles_source,
            text("{}#define WIDEST {}\n#define TILE {}\n", numbers_of(blocks),
                 widest_block(blocks.dtype, launches.local_memory()), sides_in_a_tile),
            name};
}

struct BlockCholesky {
    static constexpr Traits traits{"cholesky"};

    static Specs results(std::span<const Spec> inputs) { return {inputs[0]}; }

    static void launch(Launches& launches) {
        const Operand blocks = launches.input(0);
        const std::int64_t width = blocks.shape[1];
        launches.launch_groups(triangles_kernel(launches, "cholesky_of_block"),
                               {blocks.shape[0], width * width * width, 2 * blocks.bytes()},
                               {width, blocks, launches.result(0)});
    }
};

struct Substitution {
    static constexpr Traits traits{"substitution"};

    bool has_unit_diagonal;

    static Specs results(std::span<const Spec> inputs) { return {inputs[1]}; }

    void launch(Launches& launches) const {
        const Operand sides = launches.input(1);
        const std::int64_t width = sides.shape[1];
        const std::int64_t tiles = divide_up(sides.shape[2], sides_in_a_tile);
        launches.launch_groups(
            triangles_kernel(launches, "substitute"),
            {sides.shape[0] * tiles, width * width * sides_in_a_tile, 2 * sides.bytes()},
            {width, sides.shape[2], has_unit_diagonal, launches.input(0), sides,
             launches.result(0)});
    }
};

}  // namespace

std::int64_t block_width(const NDArray& stack) {
    return widest_block(stack.dtype(), stack.engine().target().local_memory);
}

NDArray cholesky_of_blocks(const NDArray& blocks) { return record(BlockCholesky{}, {blocks})[0]; }

NDArray substitute(const NDArray& blocks, const NDArray& sides, bool has_unit_diagonal) {
    return record(Substitution{has_unit_diagonal}, {blocks, sides})[0];
}

}  // namespace frit::array
