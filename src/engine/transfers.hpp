#pragma once

#include <utility>
#include <vector>

#include "graph/value.hpp"

namespace frit::engine {

class Engine;

/// Copies the elements of values between the host and the device.
class Transfers {
public:
    explicit Transfers(Engine& engine) : engine_(engine) {}

    graph::Handle upload(const void* source, DType dtype, const graph::Dims& shape);
    /// Stores `value`, waits, and copies out `count` elements from `first` on.
    void download(const graph::Handle& value, std::int64_t first, std::int64_t count, void* target);

    /// Finds the range of a value that comes from the host, if a check of indices is likely to need
    /// it. That spares the check a wait for the device.
    void scan_range(graph::Value& value, const void* elements) const;
    /// Notes that a check has had to wait for this value's range. Later uploads of its dtype and
    /// size are scanned however large they are, since a loop's next batch is one of them.
    void note_missed_range(const graph::Value& value);

private:
    Engine& engine_;
    std::vector<std::pair<DType, std::int64_t>> missed_;  ///< dtypes and sizes, the latest last
};

}  // namespace frit::engine
