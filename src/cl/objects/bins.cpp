#include "cl/objects/bins.hpp"

#include <bit>

#include "cl/objects/cores.hpp"
#include "cl/objects/deferred_release.hpp"
#include "os/compiler.hpp"
#include "support/lock.hpp"
#include "support/text.hpp"

namespace frit::cl {

Bins::Bins(Allocate allocate, unsigned leading_bits)
    : allocate_(std::move(allocate)), leading_bits_(leading_bits) {
    if (leading_bits <= 32) return;
    throw ValueError(
        text("a pool's bins tell at most 32 leading bits apart, not {}", leading_bits));
}

// A bin's number is built like a floating-point number: the exponent, then the leading bits.
std::uint64_t Bins::bin_of(std::size_t size) const {
    if (size == 0) return 0;
    const std::uint64_t exponent = std::bit_width(size) - 1;
    const os::Uint128 rest = size - std::bit_floor(size);
    return exponent << leading_bits_ |
           static_cast<std::uint64_t>(rest << leading_bits_ >> exponent);
}

std::size_t Bins::block_size(std::uint64_t bin) const {
    const std::uint64_t exponent = bin >> leading_bits_;
    if (exponent >= 64) throw ValueError(text("there is no bin {}", bin));
    const os::Uint128 one = os::Uint128{1} << leading_bits_;
    const os::Uint128 next_bin = (one + bin % one + 1) << exponent;
    return static_cast<std::size_t>((next_bin - 1) >> leading_bits_);
}

Bins::Block Bins::take(std::size_t size) {
    const EngineLock lock;
    sweep();
    const std::uint64_t bin = bin_of(size);
    Block block;
    if (std::vector<Block>& held = held_[bin]; !held.empty()) {
        block = std::move(held.back());
        held.pop_back();
        --counts_.held_blocks;
    } else {
        try {
            block = allocate_(block_size(bin));
        } catch (const Error& error) {
            if (!error.out_of_memory() || counts_.held_blocks == 0) throw;
            free_held();
            block = allocate_(block_size(bin));
        }
        counts_.managed_bytes += block_size(bin);
    }
    ++counts_.active_blocks;
    counts_.active_bytes += size;
    void* content = block.get();
    return {content, [pool = weak_from_this(), block = std::move(block), size](void*) mutable {
                if (const auto self = pool.lock()) self->take_back(std::move(block), size);
            }};
}

void Bins::take_back(Block block, std::size_t size) {
    const EngineLock lock;
    --counts_.active_blocks;
    counts_.active_bytes -= size;
    if (holding_) {
        held_[bin_of(size)].push_back(std::move(block));
        ++counts_.held_blocks;
    } else {
        counts_.managed_bytes -= block_size(bin_of(size));
    }
}

Buffer Bins::take_buffer(std::size_t size) {
    const auto whole = std::static_pointer_cast<detail::MemoryCore>(take(size));
    return Buffer(std::make_shared<detail::MemoryCore>(
        detail::MemoryCore{whole->context, whole, whole->handle, whole->size}));
}

Svm Bins::take_svm(std::size_t size) {
    if (size == 0) return Svm(HostMemory());
    const auto whole = std::static_pointer_cast<detail::SvmCore>(take(size));
    return Svm(HostMemory(whole->range.data, size, whole));
}

void Bins::free_held() {
    const EngineLock lock;
    const auto freed = std::exchange(held_, {});
    for (const auto& [bin, blocks] : freed)
        counts_.managed_bytes -= blocks.size() * block_size(bin);
    counts_.held_blocks = 0;
}

void Bins::stop_holding() {
    const EngineLock lock;
    holding_ = false;
    free_held();
}

Bins::Counts Bins::counts() const {
    const EngineLock lock;
    sweep();
    return counts_;
}

}  // namespace frit::cl
