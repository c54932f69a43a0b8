#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "frit/cl/svm.hpp"

namespace frit::cl {

/// Holds freed blocks of a user's allocator for the next request of about their size. Sizes that
/// agree in their highest bit and the `leading_bits` after it share a bin.
class Bins : public std::enable_shared_from_this<Bins> {
public:
    using Block = std::shared_ptr<void>;
    using Allocate = std::function<Block(std::size_t)>;

    struct Counts {
        std::size_t held_blocks = 0;
        std::size_t active_blocks = 0;
        std::size_t managed_bytes = 0;  ///< of held and active blocks
        std::size_t active_bytes = 0;   ///< as they were asked for
    };

    Bins(Allocate allocate, unsigned leading_bits);

    std::uint64_t bin_of(std::size_t size) const;
    /// The largest size of that bin.
    std::size_t block_size(std::uint64_t bin) const;

    /// Use the one that matches what the allocator returns: the cores of buffers, or of SVM. The
    /// block returns to its bin when the result is freed.
    Buffer take_buffer(std::size_t size);
    Svm take_svm(std::size_t size);

    void free_held();
    /// From now on blocks are freed when they come back.
    void stop_holding();
    Counts counts() const;

private:
    Block take(std::size_t size);
    void take_back(Block block, std::size_t size);

    Allocate allocate_;
    unsigned leading_bits_;
    bool holding_ = true;
    std::map<std::uint64_t, std::vector<Block>> held_;
    Counts counts_;
};

}  // namespace frit::cl
