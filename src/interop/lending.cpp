#include "interop/lending.hpp"

#include <algorithm>

#include "array/algebra.hpp"
#include "array/complex.hpp"
#include "array/function.hpp"
#include "array/host.hpp"
#include "array/record.hpp"
#include "array/storage.hpp"
#include "cl/objects/lender.hpp"
#include "engine/engine.hpp"
#include "support/lock.hpp"

namespace frit::array {
namespace {

using cl::detail::Lender;

/// One view that is lent to a command, perhaps as several arguments. The command gets the view's
/// own value if that is safe, and otherwise a copy.
struct Loan {
    bool is_whole() const {
        return !view.is_reinterpreted() && view.layout().is_contiguous() &&
               view.size() == view.value()->size();
    }
    /// Whether the command can have the value as it is. A write must be seen by this cell alone.
    bool is_direct() const {
        const graph::Value& value = *view.value();
        const bool exclusive = value.handle_count() == 1 && value.use_count() == 0;
        return is_whole() && value.kind() == graph::Kind::stored && (exclusive || !writes);
    }
    const graph::Handle& value() const { return (copy ? *copy : view).value(); }

    NDArray view;
    bool writes = false;
    std::optional<NDArray> copy;
};

bool same_view(const NDArray& a, const NDArray& b) {
    const bool same_run = a.layout().is_contiguous() && b.layout().is_contiguous() &&
                          a.layout().offset == b.layout().offset && a.size() == b.size();
    return a.cell() == b.cell() && a.dtype() == b.dtype() && (same_run || a.layout() == b.layout());
}

class Loans {
public:
    /// Returns the index of the loan for `view`, which must have elements.
    std::size_t add(const NDArray& view, bool writes);

    /// Stores every value. The lock is not released once the last value is ready.
    void prepare(Engine& engine);
    cl::Buffer buffer(std::size_t share, const cl::detail::QueueCore& queue) const;
    void write_back() const;

private:
    std::vector<Loan> shares_;
};

std::size_t Loans::add(const NDArray& view, bool writes) {
    auto same = std::find_if(shares_.begin(), shares_.end(),
                             [&](const Loan& share) { return same_view(share.view, view); });
    if (same == shares_.end()) same = shares_.insert(same, {view});
    same->writes |= writes;
    for (const Loan& other : shares_) {
        if (&other == &*same || other.view.cell() != view.cell() || !writes || !other.writes ||
            (other.view.dtype() == view.dtype() &&
             graph::disjoint(other.view.layout(), view.layout()))) {
            continue;
        }
        throw cl::ArgumentError(CL_INVALID_ARG_VALUE,
                                "two overlapping views of one array are both written; declare one "
                                "pointer const, or pass the array once with an offset");
    }
    return same - shares_.begin();
}

void Loans::prepare(Engine& engine) {
    // Computing can release the lock, and other threads may then use these arrays.
    while (true) {
        std::vector<graph::Handle> pending;
        for (Loan& share : shares_) {
            if (share.view.value()->kind() == graph::Kind::lost) graph::throw_lost();
            if (!share.copy && !share.is_direct() &&
                !(share.is_whole() && share.view.value()->pending())) {
                share.copy = record_private_copy(share.view);
            }
            if (share.value()->pending()) pending.push_back(share.value());
        }
        if (pending.empty()) break;
        engine.compute(pending);
    }
    for (const Loan& share : shares_) align(engine, *share.value());
}

cl::Buffer Loans::buffer(std::size_t share, const cl::detail::QueueCore& queue) const {
    const graph::Value& value = *shares_[share].value();
    return cl::Buffer(std::make_shared<cl::detail::MemoryCore>(
        cl::detail::MemoryCore{queue.context,
                               {},
                               value.block().buffer().core().handle,
                               static_cast<std::size_t>(value.bytes())}));
}

void Loans::write_back() const {
    for (const Loan& share : shares_) {
        if (share.writes) share.value()->forget_range();
        if (share.writes && share.copy) record_write(share.view, *share.copy);
    }
}

class ArrayLender : public Lender {
public:
    ArrayLender(NDArray array, std::function<void()> prepare)
        : array_(std::move(array)), prepare_(std::move(prepare)) {}

    DType dtype() const override { return graph::part_of(array_.dtype()); }
    bool writeable() const override { return array_.is_writeable() && !array_.is_scalar(); }
    std::optional<cl::detail::Number> number() const override;
    cl::Event lend(std::span<Loan> loans, const cl::detail::QueueCore& queue,
                   const Enqueue& enqueue) const override;

private:
    template <class T>
    cl::detail::Number read_as() const {
        T value{};
        to_host(as_dtype(array_, dtype_of<T>()), &value);
        auto number = cl::detail::Number::of(value);
        number.type = dtype();
        return number;
    }

    NDArray array_;
    std::function<void()> prepare_;
};

std::optional<cl::detail::Number> ArrayLender::number() const {
    if (array_.rank() > 0) return std::nullopt;
    if (prepare_) prepare_();
    if (graph::is_complex(array_.dtype())) {
        return cl::detail::Number{.form = cl::detail::Number::Form::complex,
                                  .real = read_real(real_of(array_)),
                                  .imaginary = read_real(imaginary_of(array_)),
                                  .type = dtype()};
    }
    if (dtype() == DType::float64) return read_as<double>();
    if (graph::is_floating(dtype())) return read_as<float>();
    return dtype() == DType::uint64 ? read_as<std::uint64_t>() : read_as<std::int64_t>();
}

cl::Event ArrayLender::lend(std::span<Loan> loans, const cl::detail::QueueCore& queue,
                            const Enqueue& enqueue) const {
    const EngineLock lock;
    runtime::Runtime& runtime = array_.engine().runtime();
    if (queue.context->raw() != runtime.context().get()) {
        throw cl::ArgumentError(
            CL_INVALID_CONTEXT,
            text("Frit's arrays are on {}, and need a context of that device alone; make one with "
                 "create_some_context(), or choose their device with FRIT_DEVICE",
                 runtime.device().name()));
    }
    std::vector<Input> arrays;
    for (const Loan& loan : loans) {
        const auto& lender = *static_cast<const ArrayLender*>(loan.lender);
        if (lender.prepare_) lender.prepare_();
        arrays.emplace_back(lender.array_);
    }
    const Function function("a command of frit.cl", arrays);
    Loans all;
    std::vector<std::pair<Loan*, std::size_t>> shares;
    for (std::size_t i = 0; i < loans.size(); ++i) {
        const NDArray& view = *arrays[i].array();
        require_same_device(array_.engine(), view);
        if (view.size() > 0) shares.emplace_back(&loans[i], all.add(view, loans[i].writes));
    }
    all.prepare(array_.engine());
    for (const auto& [loan, share] : shares) loan->buffer = all.buffer(share, queue);
    cl::Event done = enqueue(runtime.outstanding());
    runtime.follow(done);
    all.write_back();
    for (std::size_t i = 0; i < loans.size(); ++i) {
        if (loans[i].writes) function.refuses(*arrays[i].array());
    }
    return done;
}

}  // namespace

cl::detail::Loanable loanable(NDArray array, std::function<void()> prepare) {
    return cl::detail::Loanable(
        std::make_shared<ArrayLender>(std::move(array), std::move(prepare)));
}

}  // namespace frit::array
