#pragma once

#include <functional>
#include <span>

#include "cl/objects/cores.hpp"
#include "frit/cl/argument.hpp"

namespace frit::cl::detail {

/// An array that lends its elements, in C order, to one command.
class Lender {
public:
    struct Loan {
        const Lender* lender;
        bool writes;
        Buffer buffer;  ///< set by `lend`, unless the array has no elements
    };
    /// Enqueues the command, which must wait for these events too. It keeps the engine lock.
    using Enqueue = std::function<Event(const WaitList&)>;

    virtual ~Lender() = default;

    virtual DType dtype() const = 0;
    virtual bool writeable() const = 0;
    /// Reads the value of an array without axes; nothing for any other array.
    virtual std::optional<Number> number() const = 0;

    /// Lends all arrays in `loans`, of which this is one, and orders one command with their pending
    /// work. It may release the engine lock before it calls `enqueue`.
    virtual Event lend(std::span<Loan> loans, const QueueCore& queue,
                       const Enqueue& enqueue) const = 0;
};

}  // namespace frit::cl::detail
