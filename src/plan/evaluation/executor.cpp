#include "plan/evaluation/executor.hpp"

#include <algorithm>
#include <bit>

#include "cl/objects/observer.hpp"

namespace frit::plan {
namespace {

static_assert(std::endian::native == std::endian::little, "an argument is a word's first bytes");

// Often enough that the device starts on a long plan while the host still enqueues it.
constexpr int launches_per_submission = 32;

void launch(const Plan::Launch& launch, const std::vector<const cl::Buffer*>& buffers,
            const Snapshot& snapshot, runtime::Runtime& runtime) {
    using enum Plan::Argument::Kind;
    const cl::GeneratedKernel& kernel = launch.kernel->built;
    cl_uint position = 0;
    for (const Plan::Argument& argument : launch.arguments) {
        if (argument.kind == slot) {
            kernel.set_argument(position, *buffers[argument.index]);
        } else if (argument.kind == null_buffer) {
            kernel.set_argument(position, cl::Buffer());
        } else if (argument.kind == constant) {
            kernel.set_number(position, snapshot.value(argument.index).recipe().bits,
                              argument.size);
        } else {
            const std::int64_t value =
                argument.number + (argument.index == no_symbol
                                       ? 0
                                       : argument.scale * snapshot.offset(argument.index));
            kernel.set_number(position, value, argument.size);
        }
        ++position;
    }
    const std::uint64_t bytes = launch.bytes_read + launch.bytes_written;
    if (launch.groups_in_a_piece == 0)
        return runtime.launch(kernel, launch.global_size, launch.local_size, bytes);
    const std::size_t total = launch.global_size[0] / launch.local_size[0];
    for (std::size_t first = 0; first < total; first += launch.groups_in_a_piece) {
        const std::size_t count = std::min(launch.groups_in_a_piece, total - first);
        runtime.launch(kernel, {first, count, total, launch.local_size[0]}, bytes / total * count);
    }
}

void call(kernels::ExternalKernel& kernel, const Plan::Launch& launch,
          const std::vector<const cl::Buffer*>& buffers, const runtime::Block& scratch) {
    std::vector<const cl::Buffer*> given;
    given.reserve(launch.arguments.size());
    for (const Plan::Argument& argument : launch.arguments)
        given.push_back(buffers[argument.index]);
    kernel.run(given, scratch.buffer());
}

bool takes_several_commands(const Plan::Launch& launch) {
    return launch.external || launch.groups_in_a_piece > 0;
}

// The external kernels run one after another, so they can share one scratch buffer.
runtime::Block scratch_for(const Externals& externals, runtime::Runtime& runtime) {
    std::int64_t bytes = 0;
    for (const auto& kernel : externals) bytes = std::max(bytes, kernel->scratch_bytes());
    return bytes > 0 ? runtime.pool().allocate(bytes) : runtime::Block();
}

}  // namespace

void execute(const Plan& plan, const Externals& externals, const Snapshot& snapshot,
             graph::Graph& graph, runtime::Runtime& runtime) {
    std::vector<runtime::Block> blocks(plan.slots.size());
    std::vector<const cl::Buffer*> buffers(plan.slots.size());
    for (std::size_t i = 0; i < plan.slots.size(); ++i) {
        const Plan::Slot& slot = plan.slots[i];
        if (slot.leaf < 0) blocks[i] = runtime.pool().allocate(slot.bytes);
        buffers[i] = &(slot.leaf < 0 ? blocks[i] : snapshot.value(slot.leaf).block()).buffer();
    }

    const runtime::Block scratch = scratch_for(externals, runtime);
    auto external = externals.begin();
    int launched = 0;
    // After a failure this marks the overwritten values as lost, so that none is read as if right.
    const auto take_overwritten = [&] {
        for (std::size_t i = 0; i < plan.slots.size(); ++i) {
            const Plan::Slot& slot = plan.slots[i];
            if (slot.leaf < 0 || slot.first_writer < 0 || slot.first_writer >= launched) continue;
            blocks[i] = graph.take_block(snapshot.value(slot.leaf));
        }
    };
    try {
        for (const Plan::Launch& each : plan.launches) {
            if (each.external) {
                call(**external++, each, buffers, scratch);
            } else {
                launch(each, buffers, snapshot, runtime);
            }
            if (++launched % launches_per_submission == 0) runtime.submit();
        }
    } catch (...) {
        // Timing a launch can fail after it is enqueued, and some launches can fail halfway.
        if (cl::observer() || (launched < std::ssize(plan.launches) &&
                               takes_several_commands(plan.launches[launched])))
            ++launched;
        take_overwritten();
        throw;
    }
    take_overwritten();

    for (const Plan::Unstored& each : plan.unstored) {
        snapshot.value(each.node).history = each.history;
    }
    // Storing a value can free earlier ones, but no later one.
    for (const Plan::Result& result : plan.results) {
        graph.store(snapshot.value(result.node), std::move(blocks[result.slot]));
    }
    runtime.submit();
}

}  // namespace frit::plan
