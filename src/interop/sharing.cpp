#include "interop/sharing.hpp"

#include <array>
#include <map>

#include "array/core/tape.hpp"
#include "array/storage.hpp"
#include "array/views.hpp"
#include "cl/objects/cores.hpp"
#include "cl/objects/deferred_release.hpp"
#include "engine/registry.hpp"
#include "support/lock.hpp"
#include "support/text.hpp"

namespace frit::array {
namespace {

using cl::detail::MemoryCore;
using graph::Handle;

std::map<const void*, std::weak_ptr<MemoryCore>>& buffers_of_cells() {
    static auto& all = *new std::map<const void*, std::weak_ptr<MemoryCore>>;
    return all;
}

/// The user's buffer is the memory of the value `home_`. This object names that value, so no plan
/// overwrites it. A lazy write moves the cell to another value, which is copied back into the
/// buffer before the next command on the buffer.
class Share : public cl::detail::Watcher {
public:
    explicit Share(NDArray array) : array_(std::move(array)), home_(array_.value()) {
        home_->never_keep_range();
    }
    ~Share() override {
        const EngineLock lock;
        buffers_of_cells().erase(array_.cell());
        home_ = {};
    }
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;

    const NDArray& array() const { return array_; }

    void before_use(cl::detail::QueueCore* queue, bool writes) override {
        runtime::Runtime& runtime = array_.engine().runtime();
        if (!is_home()) store_cell(array_);
        if (writes || !is_home()) evict_readers();
        if (!is_home()) {
            runtime.copy(home_->block(), array_.value()->block(), array_.storage_bytes());
            array_.move_cell_to(home_);
        }
        if (!queue) return runtime.synchronize();
        runtime.share_with(cl::Queue(queue->shared_from_this()));
    }

private:
    bool is_home() const { return array_.value().get() == home_.get(); }

    // Whatever else needs the present elements gets a copy, and the buffer goes to a new value.
    void evict_readers() {
        if (home_->use_count() == 0 && home_->handle_count() == (is_home() ? 2 : 1)) return;
        graph::Graph& graph = array_.engine().graph();
        runtime::Block copy =
            array_.engine().runtime().duplicate(home_->block(), array_.storage_bytes());
        Handle next =
            graph.add_stored(home_->dtype(), home_->recipe().shape, graph.take_block(*home_));
        next->never_keep_range();
        graph.store(*home_, std::move(copy));
        if (is_home()) array_.move_cell_to(next);
        home_ = std::move(next);
    }

    NDArray array_;
    Handle home_;
};

void watch(const std::shared_ptr<MemoryCore>& memory, const NDArray& array) {
    memory->watcher = std::make_shared<Share>(array);
    buffers_of_cells()[array.cell()] = memory;
}

Engine& engine_of(const cl::Context& context) {
    for (const runtime::DeviceInfo& info : runtime::devices()) {
        if (info.device != context.devices()[0]) continue;
        Engine& engine = engine::engine_for(info);
        if (engine.runtime().context().get() == context.get()) return engine;
    }
    throw ValueError(
        "memory is shared with frit.numpy only in a context of one whole device that has no "
        "properties; copy the array through the host");
}

// A pool must not hand the memory out again while the engine is still using it.
cl::Owner held_for(Engine& engine, cl::Owner owner) {
    if (!owner) return {};
    return {owner.get(), [&engine, owner](const void*) mutable {
                try {
                    cl::keep_until(engine.runtime().queue().marker(), std::move(owner));
                } catch (const cl::Error&) {  // NOLINT(bugprone-empty-catch): a lost device
                }
            }};
}

void refuse_to_share(const Region& region) {
    if (!region.dtype) throw TypeError("frit.numpy has no vector or struct dtypes; share a view");
    constexpr cl_mem_flags limits = CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY | CL_MEM_USE_HOST_PTR |
                                    CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY |
                                    CL_MEM_HOST_READ_ONLY;
    if (region.shared ||
        (region.buffer && (region.buffer.info(CL_MEM_FLAGS).as<cl_mem_flags>() & limits))) {
        throw ValueError(
            "frit.numpy shares no SVM, no host memory and no buffer of limited access; convert a "
            "copy of the array");
    }
}

}  // namespace

bool is_shared(const NDArray& array) { return buffers_of_cells().contains(array.cell()); }

Region share(const NDArray& array, const cl::Queue& queue) {
    if (array.is_scalar()) return share(array.view(array.layout()), queue);
    const EngineLock lock;
    Engine& engine = array.engine();
    if (queue.context().get() != engine.runtime().context().get()) {
        throw ValueError(
            text("the array is on {}, and the queue needs a context of that device alone",
                 engine.runtime().device().name()));
    }
    if (array.origin() && array.origin()->active) {
        throw ValueError("an array that requires gradients shares no memory; pass its detach()");
    }
    if (!array.is_writeable()) throw ValueError("a read-only array shares no memory; pass a copy");
    const int itemsize = graph::size_of(array.dtype());
    Region region{.layout = Region::in_bytes(array.layout(), itemsize),
                  .itemsize = itemsize,
                  .dtype = array.dtype()};
    if (array.size() == 0) return region;

    const auto known = [&] {
        const auto found = buffers_of_cells().find(array.cell());
        return found == buffers_of_cells().end() ? nullptr : found->second.lock();
    };
    if (!known()) exclusive_memory(array);  // other threads may run meanwhile
    std::shared_ptr<MemoryCore> memory = known();
    if (!memory) {
        align(engine, *array.value());
        memory = std::make_shared<MemoryCore>(
            MemoryCore{.context = queue.core().context,
                       .handle = array.value()->block().buffer().core().handle,
                       .size = static_cast<std::size_t>(array.storage_bytes())});
        watch(memory, array);
    }
    region.buffer = cl::Buffer(std::move(memory));
    return region;
}

NDArray share(const Region& region, const cl::Context& context, const cl::Queue& queue,
              const cl::WaitList& events) {
    const EngineLock lock;
    refuse_to_share(region);
    Engine& engine = engine_of(context);
    engine.require(*region.dtype);
    if (region.bytes() == 0) return from_block(engine, *region.dtype, region.layout.shape);
    region.check_within(region.buffer ? region.buffer.size() : 0);

    const std::shared_ptr<MemoryCore> root(region.buffer.share_core(),
                                           &region.buffer.core().root());
    if (!root->watcher) {
        root->only_queue = nullptr;
        // The value must not hold the user's core, which holds the value.
        const cl::Buffer twin(std::make_shared<MemoryCore>(
            MemoryCore{engine.runtime().queue().core().context, held_for(engine, root->parent),
                       root->handle, root->size}));
        const Dims shape{static_cast<std::int64_t>(root->size) / region.itemsize};
        watch(root, from_block(engine, *region.dtype, shape, runtime::Block::borrowing(twin)));
    }
    for (const cl::Event& event : events) engine.runtime().wait_for(event);
    if (queue) engine.runtime().share_with(cl::Queue(queue.share_core()));
    Region in_root = region;
    in_root.layout.offset += static_cast<std::int64_t>(region.buffer.core().origin);
    const NDArray& whole = static_cast<const Share&>(*root->watcher).array();
    return view_of_storage(whole.view_as(*region.dtype, {}), in_root.in_elements());
}

}  // namespace frit::array
