#include "engine/transfers.hpp"

#include <algorithm>

#include "engine/recovery.hpp"

namespace frit::engine {
namespace {

constexpr std::int64_t most_always_scanned = 1 << 16;  // elements
constexpr std::size_t most_missed = 8;

}  // namespace

graph::Handle Transfers::upload(const void* source, DType dtype, const graph::Dims& shape) {
    engine_.require(dtype);
    engine_.limits().limit_retained_bytes();
    const std::int64_t bytes = shape.product() * graph::size_of(dtype);
    runtime::Block block;
    if (bytes > 0)
        with_memory(engine_, "array", [&] { block = engine_.runtime().upload(source, bytes); });
    graph::Handle value = engine_.graph().add_stored(dtype, shape, std::move(block));
    scan_range(*value, source);
    return value;
}

void Transfers::download(const graph::Handle& value, std::int64_t first, std::int64_t count,
                         void* target) {
    engine_.compute({&value, 1});
    if (value->kind() == graph::Kind::lost) graph::throw_lost();
    const int size = graph::size_of(value->dtype());
    if (count == 0) return;
    with_memory(engine_, "reading an array", [&] {
        engine_.runtime().download(value->block(), first * size, target, count * size);
    });
}

void Transfers::scan_range(graph::Value& value, const void* elements) const {
    const std::int64_t size = value.size();
    const DType dtype = value.dtype();
    if (size > 0 &&
        (size <= most_always_scanned || std::ranges::count(missed_, std::pair(dtype, size))))
        value.keep_range(graph::Range::of(elements, dtype, size), !graph::is_half(dtype));
}

void Transfers::note_missed_range(const graph::Value& value) {
    if (value.size() <= most_always_scanned) return;
    const std::pair kind(value.dtype(), value.size());
    std::erase(missed_, kind);
    if (missed_.size() == most_missed) missed_.erase(missed_.begin());
    missed_.push_back(kind);
}

}  // namespace frit::engine
