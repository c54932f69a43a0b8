#include "codegen/kernel.hpp"

#include <algorithm>

namespace frit::codegen {
namespace {

template <class... Fields>
void append(std::string& key, Fields... fields) {
    const std::array<std::int16_t, sizeof...(fields)> words{static_cast<std::int16_t>(fields)...};
    key.append(reinterpret_cast<const char*>(words.data()), sizeof words);
}

}  // namespace

int Kernel::step_axis() const {
    if (spacing == Spacing::stacked) return rank() - 2;
    const bool along_results =
        schedule == Schedule::product || (style == Style::cpu && schedule == Schedule::columns);
    return (along_results ? outer_rank : rank()) - 1;
}

bool Kernel::moves_in_row(const AccessForm& access) const {
    return std::any_of(access.strides.begin() + outer_rank, access.strides.end(),
                       [](Stride stride) { return stride != Stride::zero; });
}

std::string Kernel::key() const {
    const std::uint64_t workarounds = quirks.bits();
    std::string key(reinterpret_cast<const char*>(&workarounds), sizeof workarounds);
    append(key, style, schedule, outer_rank, inner_rank, width, spacing, batch, held_steps,
           sure_steps, group_size, wide_index, unrolled, shuffles, speculates, buffers.size(),
           accesses.size());
    for (const BufferUse& buffer : buffers) append(key, buffer.dtype, buffer.written);
    for (const AccessForm& access : accesses) {
        append(key, access.buffer, access.by_part);
        for (const Stride stride : access.strides) append(key, stride);
    }
    for (const auto& [action, dtype, op, operands, access] : instructions) {
        append(key, action, dtype, op.row(), operands[0], operands[1], operands[2], access);
    }
    if (schedule != Schedule::product) return key;
    const Tile& tile = product.tile;
    append(key, product.first_row_axis, product.first_column_axis, tile.rows, tile.columns,
           tile.depth, tile.item_rows, tile.item_columns, tile.lanes, tile.cores, tile.emulated);
    for (const Factor& factor : product.factors)
        append(key, factor.load, factor.along_depth, factor.run);
    return key;
}

std::vector<Parameter> parameters(const Kernel& kernel) {
    std::vector<Parameter> result;
    result.reserve(kernel.buffers.size() + kernel.accesses.size() * (1 + kernel.rank()));
    for (int buffer = 0; buffer < std::ssize(kernel.buffers); ++buffer) {
        result.push_back({Role::buffer, buffer});
    }
    for (int i = 0; i < std::ssize(kernel.instructions); ++i) {
        if (kernel.instructions[i].action == Action::scalar) result.push_back({Role::scalar, i});
    }
    for (int i = 0; i < std::ssize(kernel.accesses); ++i) {
        result.push_back({Role::offset, i});
        for (int axis = 0; axis < kernel.rank(); ++axis) {
            if (kernel.accesses[i].strides[axis] == Stride::any) {
                result.push_back({Role::stride, i, axis});
            }
        }
        if (kernel.accesses[i].by_part) result.push_back({Role::part_stride, i});
    }
    for (int axis = 0; axis < kernel.rank(); ++axis) result.push_back({Role::extent, 0, axis});
    if (kernel.schedule != Schedule::map) {
        result.insert(result.end(), {{Role::rows}, {Role::parts}, {Role::span}, {Role::share}});
    } else if (kernel.style == Style::cpu) {
        result.push_back({Role::span});
    }
    if (kernel.style == Style::cpu && kernel.schedule == Schedule::product) {
        result.insert(result.end(), {{Role::tile_rows}, {Role::tile_columns}});
    }
    return result;
}

}  // namespace frit::codegen
