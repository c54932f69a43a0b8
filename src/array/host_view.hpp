#pragma once

#include <span>
#include <string>

#include "array/ndarray.hpp"
#include "frit/cl/commands.hpp"

namespace frit::array {

/// The memory of an array's cell on a CPU, for the host to read where it lies. A write would move
/// the cell to other memory, so the cell is frozen for as long as this lives.
class HostView {
public:
    /// Why the array has no such view; empty if it has one.
    static std::string obstacle(const NDArray& array);

    /// Starts computing the array, which has elements and is no scalar.
    explicit HostView(const NDArray& array);
    ~HostView();
    HostView(const HostView&) = delete;
    HostView& operator=(const HostView&) = delete;

    /// Waits for the elements.
    std::span<std::uint8_t> bytes() const;

private:
    NDArray array_;
    graph::Handle value_;  ///< so that no plan takes its memory
    cl::Mapping mapping_;
};

}  // namespace frit::array
