#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cl/building/raw_program.hpp"

namespace frit::cl {

/// `count` of `total` work-groups, from `first` on.
struct Piece {
    std::size_t first;
    std::size_t count;
    std::size_t total;
    std::size_t group_size;
};

/// A kernel that Frit wrote, whose arguments need no checks. Copies share their arguments, so hold
/// the engine lock from setting them until the launch.
class GeneratedKernel {
public:
    GeneratedKernel() = default;
    GeneratedKernel(const RawProgram& program, std::string name);

    explicit operator bool() const { return static_cast<bool>(handle_); }

    void set_argument(cl_uint index, const void* value, std::size_t size) const;
    void set_argument(cl_uint index, const Buffer& buffer) const;
    /// Sets an argument to the first `size` bytes of `bits`. The driver is not called if the
    /// argument has that value already, so never set the same parameter in another way.
    void set_number(cl_uint index, std::uint64_t bits, std::size_t size) const;

    /// `bytes` is what the launch moves, for profiles. The returned event may be empty unless
    /// `with_event` is set.
    Event launch(const Queue& queue, const Sizes& global, const Sizes& local,
                 std::uint64_t bytes = 0, bool with_event = false) const;
    /// Launches some work-groups of a range with one axis. The offset along the first axis says
    /// where they start, and that along the third how many the whole range has.
    Event launch_piece(const Queue& queue, const Piece& piece, std::uint64_t bytes,
                       bool with_event) const;

    /// The most work-items that it can have in a work-group.
    std::size_t largest_group(const Device& device) const;
    /// The work-items of the work-group that its source requires, or 0 if it requires none.
    std::size_t required_group(const Device& device) const;

private:
    Event enqueue(const Queue& queue, const Sizes& offset, const Sizes& global, const Sizes& local,
                  std::uint64_t bytes, bool with_event) const;

    using Numbers = std::vector<std::optional<std::uint64_t>>;

    RawKernel handle_;
    std::shared_ptr<Numbers> numbers_;
    std::string name_;
};

}  // namespace frit::cl
