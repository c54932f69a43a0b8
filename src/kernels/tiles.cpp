#include "kernels/tiles.hpp"

#include <pthread.h>

#include <string_view>

namespace frit::kernels {
namespace {

using codegen::Shape;
using codegen::Tile;

struct Entry {
    std::string_view device;  ///< part of its name
    std::string_view vendor;  ///< part of its platform's name
    Shape shape;
    int size;          ///< of a sum
    int vector_bytes;  ///< of a CPU
    Tile tile;
};

// The more particular come first, and the first that fits hides the less particular.
//
// A CPU's tile is on its stack. A work-item's part of it takes
// three quarters of the vector registers. On a GPU, 64 sums a work-item need about 128 registers.
// clang-format off
constexpr Entry entries[] = {
    //                            size, vector; rows, columns, depth; a work-item's rows, columns; lanes
    {"", "Portable", Shape::cpu,  4, 64, {528, 512, 128, 12, 32, 16}},
    {"", "Portable", Shape::cpu,  8, 64, {348, 352, 128, 12, 16, 8}},
    {"", "Portable", Shape::cpu,  4, 32, {528, 512, 128, 6, 16, 8}},
    {"", "Portable", Shape::cpu,  8, 32, {348, 352, 128, 6, 8, 4}},
    {"", "",         Shape::cpu,  4, 64, {96, 128, 128, 12, 32, 16}},
    {"", "",         Shape::cpu,  8, 64, {96, 64, 128, 12, 16, 8}},
    {"", "",         Shape::cpu,  4, 32, {96, 128, 128, 6, 16, 8}},
    {"", "",         Shape::cpu,  8, 32, {96, 64, 128, 6, 8, 4}},
    {"", "",         Shape::cpu,  4, 16, {96, 128, 128, 6, 8, 4}},
    {"", "",         Shape::cpu,  8, 16, {96, 64, 128, 6, 4, 2}},

    {"", "",         Shape::gpu,  4, 0,  {128, 128, 8, 8, 8, 4}},
    {"", "",         Shape::gpu,  4, 0,  {64, 128, 8, 8, 8, 4}},
    {"", "",         Shape::gpu,  4, 0,  {128, 64, 8, 8, 8, 4}},
    {"", "",         Shape::gpu,  4, 0,  {64, 64, 16, 4, 4, 4}},
    {"", "",         Shape::gpu,  4, 0,  {32, 32, 16, 4, 4, 4}},
    {"", "",         Shape::gpu,  8, 0,  {64, 64, 8, 8, 4, 4}},
    {"", "",         Shape::gpu,  8, 0,  {32, 32, 8, 4, 4, 4}},
};
// clang-format on

// For a device that has room for no other.
constexpr Tile least_gpu_tile{4, 4, 4, 4, 4, 4};

// Of a new thread, on which a CPU's driver runs kernels.
std::int64_t stack_size() {
    pthread_attr_t usual;
    std::size_t size = 0;
    if (pthread_attr_init(&usual) != 0) return 0;
    pthread_attr_getstacksize(&usual, &size);
    pthread_attr_destroy(&usual);
    return static_cast<std::int64_t>(size);
}

bool fits(const Entry& entry, const codegen::Target& target, int size) {
    if (entry.shape != target.shape || entry.size != size ||
        target.device.find(entry.device) == std::string::npos ||
        target.vendor.find(entry.vendor) == std::string::npos) {
        return false;
    }
    const Tile& tile = entry.tile;
    if (entry.shape == Shape::cpu) {
        const int bytes = (tile.rows + tile.depth) * tile.columns * size;
        return entry.vector_bytes == 4 * target.vector_width &&
               (entry.vendor.empty() || bytes <= stack_size() * 3 / 4);
    }
    const int local_bytes = 2 * tile.depth * (tile.rows + tile.columns + 8) * size;
    return tile.items() <= target.largest_group && local_bytes <= target.local_memory;
}

}  // namespace

std::vector<Tile> tiles_for(const codegen::Target& target, int size) {
    std::vector<Tile> tiles;
    const Entry* first = nullptr;
    for (const Entry& entry : entries) {
        if (!fits(entry, target, size)) continue;
        if (!first) first = &entry;
        if (entry.device == first->device && entry.vendor == first->vendor)
            tiles.push_back(entry.tile);
    }
    if (tiles.empty()) tiles.push_back(least_gpu_tile);
    return tiles;
}

}  // namespace frit::kernels
