#include "primitives/primitive.hpp"
#include "primitives/sparse/sparse.hpp"
#include "support/arithmetic.hpp"

namespace frit::array {
namespace {

constexpr std::string_view row_products_source =
#include "primitives/sparse/row_products.cl.inc"
    ;

constexpr std::int64_t entries_per_block = 32;

/// The inputs are the matrix's values, columns and starts, and then the dense factor.
struct RowProducts {
    static constexpr Traits traits{"row_products"};

    static Specs results(std::span<const Spec> inputs) {
        return {{inputs[0].dtype, {inputs[2].size() - 1, inputs[3].shape[1]}}};
    }

    static void launch(Launches& launches) {
        const Operand values = launches.input(0);
        const Operand columns = launches.input(1);
        const Operand starts = launches.input(2);
        const Operand dense = launches.input(3);
        const Operand out = launches.result(0);
        const std::int64_t count = values.size();
        const std::int64_t rows = out.shape[0];
        const std::int64_t height = dense.shape[0];
        const std::int64_t width = dense.shape[1];
        const std::int64_t blocks = launches.is_cpu() ? 0 : count / entries_per_block;
        const std::int64_t large_blocks = blocks / entries_per_block;
        const std::string preamble = text(
            "{}#define BLOCK {}\n#define WIDE {:d}\n#define HAS_BLOCKS {:d}\n#define BATCH {}\n",
            kernels::element_types(out.dtype), entries_per_block, width > 1, blocks > 0,
            launches.is_cpu() ? 1 : 4);
        kernels::Argument sums = kernels::null_buffer;
        kernels::Argument large_sums = kernels::null_buffer;
        if (blocks > 0) {
            sums = launches.scratch(out.dtype, blocks * width);
            const std::initializer_list<kernels::Argument> operands{
                values, columns, starts, rows, count, dense, height, width, sums};
            if (width == 1) {
                launches.limit_group_size(128);
                launches.launch_groups({row_products_source, preamble, "sum_blocks_together"},
                                       {divide_up(blocks, launches.group_size()),
                                        entries_per_block * launches.group_size(), starts.bytes()},
                                       operands);
            } else {
                launches.launch_units({row_products_source, preamble, "sum_blocks"},
                                      {blocks * width, entries_per_block, starts.bytes()},
                                      operands);
            }
        }
        if (large_blocks > 0) {
            large_sums = launches.scratch(out.dtype, large_blocks * width);
            launches.launch_units({row_products_source, preamble, "sum_large_blocks"},
                                  {large_blocks * width, entries_per_block},
                                  {sums, width, large_sums});
        }
        const std::int64_t bytes =
            values.bytes() + columns.bytes() + starts.bytes() + dense.bytes() + out.bytes();
        launches.launch_units(
            {row_products_source, preamble, "row_products"},
            {out.size(), 4 * (1 + count / rows), bytes},
            {values, columns, starts, rows, count, dense, height, width, sums, large_sums, out});
    }

    static Gradient gradient(std::span<const Input> /*inputs*/, const Results& /*results*/) {
        return {.name = "the product with a sparse matrix"};
    }
};

}  // namespace

NDArray row_products(const CompressedRows& matrix, const NDArray& dense) {
    if (matrix.values.shape() != matrix.columns.shape())
        throw ValueError("a sparse matrix needs as many indices as values");
    return record(RowProducts{}, {matrix.values, matrix.columns, matrix.starts, dense})[0];
}

}  // namespace frit::array
