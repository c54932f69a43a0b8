#include "cl/commands/launch.hpp"

#include <algorithm>

#include "cl/commands/argument_check.hpp"
#include "cl/commands/binding.hpp"
#include "cl/commands/command.hpp"
#include "cl/driver/sizes.hpp"
#include "cl/objects/deferred_release.hpp"
#include "cl/objects/lender.hpp"
#include "support/counters.hpp"
#include "support/text.hpp"

namespace frit::cl {
namespace {

using detail::KernelCore;
using detail::Lender;
using detail::Loanable;
using detail::QueueCore;
using Value = Argument::Value;
using Bound = std::vector<std::optional<Value>>;

constexpr const char* routine = "clEnqueueNDRangeKernel";

const Signature& signature_of(const KernelCore& kernel) { return kernel.function->signature; }

void check_count(const KernelCore& kernel, std::size_t given) {
    if (given == kernel.bound.size()) return;
    std::vector<std::string> known;
    for (const Parameter& parameter : signature_of(kernel).parameters) {
        if (parameter.kind != Parameter::Kind::unknown) known.push_back(parameter.describe());
    }
    throw ArgumentError(CL_INVALID_KERNEL_ARGS,
                        text("{}({}) takes {} arguments and got {}", signature_of(kernel).name,
                             join(known, ", "), kernel.bound.size(), given));
}

bool is_array(const Value& value) { return std::holds_alternative<Loanable>(value); }

// Call this before any argument is bound, since it may release the lock.
void touch_argument(const Kernel& kernel, const Queue& queue, std::size_t index,
                    const Value& value) {
    const auto* memory = std::get_if<Memory>(&value);
    if (!memory || memory->released()) return;
    detail::MemoryCore& root = memory->core().root();
    if (!root.only_queue && !root.watcher) return;
    const std::vector<Parameter>& parameters = signature_of(kernel.core()).parameters;
    touch(root, &queue.core(), index >= parameters.size() || parameters[index].may_write());
}

/// One launch. Hold the engine lock. Lending arrays may release it, so with arrays also keep the
/// cores of the kernel and the queue alive.
class Launch {
public:
    Launch(const Kernel& kernel, const Queue& queue, const Range& range)
        : kernel_(&kernel.core()), queue_(&queue.core()), range_(range) {
        queue_->context->require(*kernel_->program->context, routine, "kernel");
        const auto differs = [&](const Sizes& sizes) {
            return !sizes.empty() && sizes.size() != range.global.size();
        };
        if (range.global.empty() || differs(range.local) || differs(range.offset)) {
            fail(CL_INVALID_WORK_DIMENSION, "; these need the same one to three axes");
        }
        if (has_zero(range.local) && !has_zero(range.global)) fail(CL_INVALID_WORK_GROUP_SIZE, "");
    }

    KernelCore& kernel() const { return *kernel_; }

    /// Enqueues the kernel with the arguments that the driver already has.
    Event enqueue(const WaitList& after, bool with_event = true) const;
    /// Enqueues the kernel with checked arguments, of which some may be arrays.
    Event lend_and_enqueue(Bound arguments, const WaitList& after) const;

private:
    void check_bound() const;
    void check_local_memory(std::size_t local_bytes) const;
    std::string explain(cl_int status) const;
    [[noreturn]] void fail(cl_int status, const std::string& why) const;

    KernelCore* kernel_;
    QueueCore* queue_;
    const Range& range_;
};

void Launch::check_bound() const {
    std::size_t local_bytes = 0;
    for (cl_uint i = 0; i < kernel_->bound.size(); ++i) {
        const std::optional<Value>& value = kernel_->bound[i];
        if (!value && kernel_->exposed) continue;
        if (!value || is_refused(*value)) {
            throw ArgumentError(CL_INVALID_KERNEL_ARGS,
                                name_argument(signature_of(*kernel_), i) + " is not set");
        }
        if (is_released(*value)) check_argument(*kernel_, i, *value);
        if (const auto* local = std::get_if<LocalMemory>(&*value)) {
            local_bytes = capped_sum(local_bytes, local->size);
        }
    }
    check_local_memory(local_bytes);
}

void Launch::check_local_memory(std::size_t local_bytes) const {
    if (queue_->quirks.has(Quirk::aborts_on_excess_local_memory) &&
        (local_bytes > 0 || !kernel_->function->has_run)) {
        const Info all =
            work_group_info(kernel_->handle.get(), queue_->device, CL_KERNEL_LOCAL_MEM_SIZE);
        local_bytes = std::max(local_bytes, all.as<std::size_t>());
    }
    if (local_bytes <= queue_->local_memory) return;
    fail(CL_OUT_OF_RESOURCES, text("; it asks for {} bytes of local memory, and {} has {}",
                                   local_bytes, queue_->device_name, queue_->local_memory));
}

Event Launch::enqueue(const WaitList& after, bool with_event) const {
    check_bound();
    if (has_zero(range_.global)) return Queue(queue_->shared_from_this()).marker(after);
    Command command(*queue_, routine, after, {signature_of(*kernel_).name, true});
    if (!with_event && !kernel_->had_svm) command.forgo_event();
    const auto given = [](const Sizes& sizes) { return sizes.empty() ? nullptr : sizes.begin(); };
    const cl_int status = command.attempt(
        command.driver().clEnqueueNDRangeKernel, kernel_->handle.get(), range_.global.size(),
        given(range_.offset), given(range_.global), given(range_.local));
    if (status != CL_SUCCESS) fail(status, explain(status));
    ++counters().kernels_launched;
    kernel_->function->has_run = true;
    Event done = command.enqueued();
    for (const std::optional<Value>& value : kernel_->bound) {
        const auto* shared = value ? std::get_if<Svm>(&*value) : nullptr;
        if (shared) keep_until(done, shared->core().range.owner);
    }
    return done;
}

Event Launch::lend_and_enqueue(Bound arguments, const WaitList& after) const {
    std::vector<Lender::Loan> loans;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const auto* array = arguments[i] ? std::get_if<Loanable>(&*arguments[i]) : nullptr;
        if (!array) continue;
        const Parameter& parameter = signature_of(*kernel_).parameters[i];
        loans.push_back({array->lender.get(), parameter.may_write() && array->lender->writeable()});
    }
    // Another thread may have set its own arguments by now.
    const auto with_buffers = [&](WaitList first) {
        kernel_->bound.assign(arguments.size(), detail::Foreign());
        auto loan = loans.begin();
        for (cl_uint i = 0; i < arguments.size(); ++i) {
            if (!arguments[i] || is_refused(*arguments[i])) continue;
            const Buffer lent = is_array(*arguments[i]) ? loan++->buffer : Buffer();
            apply(*kernel_, i, lent ? Value(lent) : *arguments[i]);
        }
        kernel_->bound = arguments;
        first.insert(first.end(), after.begin(), after.end());
        return enqueue(first);
    };
    return loans.empty() ? with_buffers({}) : loans[0].lender->lend(loans, *queue_, with_buffers);
}

std::string Launch::explain(cl_int status) const {
    if (status != CL_INVALID_WORK_GROUP_SIZE && status != CL_INVALID_WORK_ITEM_SIZE) return "";
    const auto about = [&](cl_kernel_work_group_info name) {
        return work_group_info(kernel_->handle.get(), queue_->device, name);
    };
    const auto three = [](const Info& info) {
        return Sizes{info.as<std::size_t>(0), info.as<std::size_t>(1), info.as<std::size_t>(2)};
    };
    const Sizes required = three(about(CL_KERNEL_COMPILE_WORK_GROUP_SIZE));
    if (required[0] != 0 && required.padded(1) != range_.local.padded(1)) {
        return text("; it requires the local size {}", to_text(required));
    }
    for (unsigned axis = 0; axis < range_.local.size(); ++axis) {
        if (range_.global[axis] % range_.local[axis] == 0) continue;
        return text("; {} does not divide {}", range_.local[axis], range_.global[axis]);
    }
    return text("; its groups hold at most {} work-items, and {} by axis",
                about(CL_KERNEL_WORK_GROUP_SIZE).as<std::size_t>(),
                to_text(three(queue_->device.info(CL_DEVICE_MAX_WORK_ITEM_SIZES))));
}

void Launch::fail(cl_int status, const std::string& why) const {
    std::string sizes = "global size " + to_text(range_.global);
    if (!range_.local.empty()) sizes += ", local size " + to_text(range_.local);
    if (!range_.offset.empty()) sizes += ", offset " + to_text(range_.offset);
    throw Error(status, routine, text("{}() with {}{}", signature_of(*kernel_).name, sizes, why));
}

}  // namespace

void Kernel::set_argument(cl_uint index, const Argument& argument) const {
    const EngineLock lock;
    forget_svm(index, {&argument, 1});
    const auto held = share_core();
    if (index >= held->bound.size()) {
        throw ArgumentError(CL_INVALID_ARG_INDEX, text("{}() has {} parameters, so no index {}",
                                                       name(), held->bound.size(), index));
    }
    bind(*held, index, argument.value);
}

void Kernel::set_arguments(std::span<const Argument> arguments) const {
    const EngineLock lock;
    forget_svm(0, arguments);
    const auto held = share_core();
    check_count(*held, arguments.size());
    for (cl_uint i = 0; i < arguments.size(); ++i) bind(*held, i, arguments[i].value);
}

Event Kernel::launch(const Queue& queue, const Range& range, const WaitList& after) const {
    const Activity activity("launch");
    const EngineLock lock;
    for (std::size_t i = 0; i < core().bound.size(); ++i) {
        if (const auto& value = core().bound[i]) touch_argument(*this, queue, i, *value);
    }
    const Launch launch(*this, queue, range);
    const Bound& bound = launch.kernel().bound;
    const bool has_array = std::any_of(bound.begin(), bound.end(),
                                       [](const auto& value) { return value && is_array(*value); });
    if (!has_array) return launch.enqueue(after);
    const std::pair held(share_core(), queue.share_core());
    return launch.lend_and_enqueue(bound, after);
}

Event Kernel::launch(const Queue& queue, const Range& range, std::span<const Argument> arguments,
                     const WaitList& after) const {
    const Activity activity("launch");
    const EngineLock lock;
    for (std::size_t i = 0; i < arguments.size(); ++i)
        touch_argument(*this, queue, i, arguments[i].value);
    forget_svm(0, arguments);
    const Launch launch(*this, queue, range);
    KernelCore& kernel = launch.kernel();
    check_count(kernel, arguments.size());
    if (std::none_of(arguments.begin(), arguments.end(),
                     [](const Argument& argument) { return is_array(argument.value); })) {
        for (cl_uint i = 0; i < arguments.size(); ++i) bind(kernel, i, arguments[i].value);
        return launch.enqueue(after);
    }
    // Arrays may release the lock, so nothing is bound until they are ready.
    const std::pair held(share_core(), queue.share_core());
    Bound checked;
    for (cl_uint i = 0; i < arguments.size(); ++i) {
        checked.emplace_back(check_argument(kernel, i, arguments[i].value));
    }
    return launch.lend_and_enqueue(std::move(checked), after);
}

Event launch_and_forget(const Kernel& kernel, const Queue& queue, const Range& range,
                        std::span<const Argument> arguments, bool with_event) {
    const EngineLock lock;
    KernelCore& core = kernel.core();
    const auto forget = [&] {
        for (std::optional<Value>& value : core.bound) {
            if (value && !std::holds_alternative<detail::Bytes>(*value)) value.reset();
        }
    };
    try {
        const bool is_plain =
            !core.had_svm && std::ranges::none_of(arguments, is_array, &Argument::value);
        Event done;
        if (is_plain) {
            const Activity activity("launch");
            const Launch launch(kernel, queue, range);
            check_count(core, arguments.size());
            for (cl_uint i = 0; i < arguments.size(); ++i) bind(core, i, arguments[i].value);
            done = launch.enqueue({}, with_event);
        } else {
            done = kernel.launch(queue, range, arguments, {});
        }
        forget();
        return done;
    } catch (...) {
        forget();
        throw;
    }
}

}  // namespace frit::cl
