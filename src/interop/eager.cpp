#include "interop/eager.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "array/core/shapes.hpp"
#include "array/record.hpp"
#include "array/storage.hpp"
#include "array/writes.hpp"
#include "cl/objects/cores.hpp"
#include "cl/objects/deferred_release.hpp"
#include "engine/recovery.hpp"
#include "support/lock.hpp"
#include "support/text.hpp"

namespace frit::array {
namespace {

using cl::detail::MemoryCore;
using graph::Handle;

constexpr const char* routine = "an array's operation";

/// A block of the pool that is lent out as a user's buffer. Another queue could still be using it
/// when it is freed, so it goes back to the pool only if no other queue has touched it.
struct Lease : MemoryCore {
    Lease(MemoryCore core, std::shared_ptr<Engine> owner, runtime::Block leased)
        : MemoryCore(std::move(core)), engine(std::move(owner)), block(std::move(leased)) {}
    ~Lease() {
        const EngineLock lock;
        if (!only_queue) block.abandon();
        block = {};
    }
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;

    std::shared_ptr<Engine> engine;
    runtime::Block block;
};

Region as_numbers(Region region) {
    const auto size = static_cast<std::uint64_t>(region.itemsize);
    const int part = 1 << std::min(std::countr_zero(size), 3);
    region.layout.shape.push_back(region.itemsize / part);
    region.layout.strides.push_back(part);
    region.itemsize = part;
    region.dtype = graph::smallest_of(graph::Category::unsigned_integer, part);
    return region;
}

Handle value_over(Engine& engine, const cl::Buffer& buffer, DType dtype) {
    const auto size = static_cast<std::int64_t>(buffer.size()) / graph::size_of(dtype);
    return engine.graph().add_stored(dtype, {size}, runtime::Block::borrowing(buffer));
}

bool is_whole_and_alone(const NDArray& array, const Dims& order) {
    const graph::Value& value = *array.value();
    return !array.is_reinterpreted() && array.size() == value.size() &&
           array.layout().offset == 0 && permute(array.layout(), order).is_contiguous() &&
           value.handle_count() == 1 && value.use_count() == 0 &&
           (value.pending() || value.kind() == graph::Kind::stored);
}

void refuse_broadcast(const Region& target) {
    if (target.layout.is_broadcast()) {
        throw ValueError(text("cannot write to an array whose strides {} reach an element twice",
                              to_text(target.layout.strides)));
    }
}

}  // namespace

Region Region::like(const NDArray& array) {
    const int size = graph::size_of(array.dtype());
    return {.layout = dense(array.shape(), memory_order(array.layout()), size),
            .itemsize = size,
            .dtype = array.dtype()};
}

Layout Region::in_bytes(Layout layout, std::int64_t itemsize) {
    for (std::int64_t& stride : layout.strides) stride *= itemsize;
    layout.offset *= itemsize;
    return layout;
}

Layout Region::dense(const Dims& shape, const Dims& order, std::int64_t itemsize) {
    return in_bytes(dense_in_order(shape, order), itemsize);
}

bool Region::lies_in(const Dims& order) const {
    std::int64_t step = itemsize;
    for (int place = order.size() - 1; place >= 0; --place) {
        const auto axis = static_cast<int>(order[place]);
        if (layout.shape[axis] > 1 && layout.strides[axis] != step) return layout.size() == 0;
        step *= layout.shape[axis];
    }
    return true;
}

Layout Region::in_elements() const {
    Layout counted = layout;
    bool fits = counted.offset % itemsize == 0;
    counted.offset /= itemsize;
    for (int axis = 0; axis < counted.rank(); ++axis) {
        fits = fits && (counted.shape[axis] < 2 || counted.strides[axis] % itemsize == 0);
        counted.strides[axis] /= itemsize;
    }
    if (fits || layout.size() == 0) return counted;
    throw ValueError(
        text("the offset {} and the strides {} must be multiples of the {} bytes of an element",
             layout.offset, to_text(layout.strides), itemsize));
}

void Region::check_within(std::size_t size) const {
    if (layout.size() == 0) return;
    if (!overflows(layout) && layout.lowest() >= 0 &&
        std::cmp_less_equal(layout.highest() + itemsize, size))
        return;
    throw ValueError(
        text("an array of shape {}, strides {} and offset {} leaves its {} bytes of memory",
             to_text(layout.shape), to_text(layout.strides), layout.offset, size));
}

bool EagerOperation::Loan::overlaps(const Loan& other) const {
    return memory == other.memory && other.place.lowest() < place.highest() + itemsize &&
           place.lowest() < other.place.highest() + other.itemsize;
}

EagerOperation::~EagerOperation() {
    const EngineLock lock;
    loans_.clear();
}

void EagerOperation::wait_for(const cl::Event& event) const {
    const EngineLock lock;
    engine_->runtime().wait_for(event);
}

EagerOperation::Loan& EagerOperation::borrow(const Region& region, bool writes) {
    const cl::Queue& queue = engine_->runtime().queue();
    if (!region.buffer && !region.shared) region.check_within(0);
    const cl::Context context = region.shared ? queue.context() : cl::Context();
    const cl::Buffer& buffer =
        region.shared ? cl::detail::buffer_over(region.shared, context) : region.buffer;
    MemoryCore& core = buffer_on(queue.core(), buffer, routine, writes);
    region.check_within(core.size);
    // The loan has a handle of its own, since another thread may release the user's buffer.
    Loan loan{.buffer = cl::Buffer(buffer.share_core()),
              .place = region.layout,
              .itemsize = region.itemsize};
    if (region.shared) {
        loan.shared = region.shared.core().range.owner;
        loan.place.offset += reinterpret_cast<std::intptr_t>(region.shared.get());
    } else {
        loan.memory = core.root().handle.get();
        loan.place.offset += static_cast<std::int64_t>(core.origin);
    }
    loans_.reserve(4);
    return loans_.emplace_back(std::move(loan));
}

NDArray EagerOperation::read(const Region& source) {
    if (!source.dtype) return read(as_numbers(source));
    const EngineLock lock;
    engine_->require(*source.dtype);
    if (source.bytes() == 0) return from_block(*engine_, *source.dtype, source.layout.shape);
    Loan& loan = borrow(source, false);
    const auto same = std::ranges::find_if(loans_, [&](const Loan& other) {
        return other.value.get() && other.value->dtype() == source.dtype &&
               &other.buffer.core() == &loan.buffer.core();
    });
    loan.value =
        same == loans_.end() ? value_over(*engine_, loan.buffer, *source.dtype) : same->value;
    NDArray array(*engine_, loan.value, source.in_elements());
    const bool will_change = std::ranges::any_of(
        loans_, [&](const Loan& other) { return other.scattered_to && other.overlaps(loan); });
    if (will_change) return stored_copy(array);
    return array;
}

NDArray EagerOperation::lend_for_scatter(const Region& target) {
    if (!target.dtype) return lend_for_scatter(as_numbers(target));
    const EngineLock lock;
    engine_->require(*target.dtype);
    if (target.bytes() == 0) return from_block(*engine_, *target.dtype, target.layout.shape);
    refuse_broadcast(target);
    Loan& loan = borrow(target, true);
    return loan.scattered_to.emplace(*engine_, value_over(*engine_, loan.buffer, *target.dtype),
                                     target.in_elements());
}

NDArray EagerOperation::stored_copy(const NDArray& array) const {
    NDArray copy = record_private_copy(array);
    engine_->compute({&copy.value(), 1});
    return copy;
}

cl::Buffer EagerOperation::use(const Region& region, bool writes) {
    const EngineLock lock;
    const bool has_memory = region.buffer || (region.shared && region.shared.size() > 0);
    return has_memory || region.bytes() > 0 ? borrow(region, writes).buffer : cl::Buffer();
}

cl::Buffer EagerOperation::lease(runtime::Block block, std::int64_t bytes) const {
    const cl::detail::QueueCore& queue = engine_->runtime().queue().core();
    MemoryCore core{.context = queue.context,
                    .handle = block.buffer().core().handle,
                    .size = static_cast<std::size_t>(bytes),
                    .only_queue = &queue};
    return cl::Buffer(std::make_shared<Lease>(std::move(core), engine_, std::move(block)));
}

cl::Buffer EagerOperation::allocate(std::int64_t bytes) const {
    const EngineLock lock;
    if (bytes == 0) return {};
    runtime::Block block;
    with_memory(*engine_, "an Array", [&] { block = engine_->runtime().pool().allocate(bytes); });
    return lease(std::move(block), bytes);
}

Region EagerOperation::take(NDArray result) const {
    const EngineLock lock;
    require_same_device(*engine_, result);
    Region region = Region::like(result);
    if (result.size() == 0) return region;
    const Dims order = memory_order(result.layout());
    if (!is_whole_and_alone(result, order)) {
        result = record_private_copy(result.view(permute(result.layout(), order)));
    }
    engine_->compute({&result.value(), 1});
    region.buffer = lease(engine_->graph().take_block(*result.value()), region.bytes());
    return region;
}

// The target gets a value of its own that nothing reads, so the planner writes in place. The
// planner then cannot see that the source overlaps the target, so this function checks for that.
void EagerOperation::write(const Region& target, NDArray source, bool is_elementwise) {
    if (!target.dtype) return write(as_numbers(target), std::move(source), is_elementwise);
    const EngineLock lock;
    engine_->require(*target.dtype);
    if (target.bytes() == 0) {
        fitted(from_block(*engine_, *target.dtype, target.layout.shape), source);
        return;
    }
    refuse_broadcast(target);
    const Loan& loan = borrow(target, true);
    const bool overlaps = std::ranges::any_of(loans_, [&](const Loan& other) {
        const bool is_same = other.place == loan.place && other.itemsize == loan.itemsize;
        return other.value.get() && other.overlaps(loan) && !(is_elementwise && is_same);
    });
    if (overlaps) source = stored_copy(source);
    const NDArray written(*engine_, value_over(*engine_, loan.buffer, *target.dtype),
                          target.in_elements());
    record_write(written, fitted(written, source), true);
    source = written;  // a named source would be stored too
    engine_->compute({&written.value(), 1});
}

cl::Event EagerOperation::finish() {
    const EngineLock lock;
    for (const Loan& loan : loans_) {
        if (loan.scattered_to) store_cell(*loan.scattered_to);
    }
    runtime::Runtime& runtime = engine_->runtime();
    cl::WaitList latest = runtime.outstanding();
    cl::Event done = latest.empty() ? runtime.queue().marker() : std::move(latest[0]);
    for (const Loan& loan : loans_) {
        cl::keep_until(done, loan.shared);
        // A lazy array that shares the buffer may have run work since the buffer was first touched.
        // It would then no longer wait for this queue.
        touch(loan.buffer.core(), &runtime.queue().core(), false);
    }
    return done;
}

}  // namespace frit::array
