#pragma once

#include "placement/costs.hpp"
#include "support/counters.hpp"

namespace frit::python {

/// What the device has gained for one thread, and what it would have gained, by the estimates.
///
/// Medium work must first *earn* the driver's start and its kernels' builds. Once waits, launches
/// and copies have eaten up the recent gains, the thread *backs off* to the host, and each time
/// that this comes soon again it stays there longer.
class Ledger {
public:
    /// This thread's.
    static Ledger& own();

    /// For medium work that runs, or would run, with this gain on such a device.
    void earn(const Prices& prices, double gain);
    bool has_earned(const Prices& prices) const;

    /// While the thread backs off: counts a gain that it may be missing.
    void miss(double gain);
    bool backs_off() const { return backs_off_; }

    /// Counts a gain that needs an upload first, and tells whether such gains now pay for it.
    bool pays_for_upload(double gain, double price);

    /// Counts a seeded draw, and tells whether such draws now pay for their kernels' builds.
    bool pays_for_seeded_draws(std::int64_t count);

    /// Counts a gain on large matrices, and tells whether such gains now pay for their kernels'
    /// builds.
    bool pays_for_factorisations(double gain);
    /// Whether LAPACK has had to repeat an `eigh` of the device, as it would for similar matrices.
    bool has_repeated_eigh = false;

    /// After a call on the device. It charges all that this thread has asked of one since the last.
    void book(const Quote& quote, const Prices& prices);
    /// Whether a little more small work may stay on the device, beside the larger work there.
    bool bears_small_work() const;

private:
    void resume();

    std::array<double, 2> earned_{};  ///< on a GPU, and on a CPU
    bool backs_off_ = false;
    double lost_ = 0;      ///< since the gains were last ahead
    double profit_ = 0;    ///< since the thread last resumed
    double missed_ = 0;    ///< since it backed off
    double patience_ = 0;  ///< how much it must miss
    double waiting_for_upload_ = 0;
    double on_large_matrices_ = 0;
    std::int64_t seeded_numbers_ = 0;
    int small_calls_in_a_row_ = 0;
    Tally booked_ = tally();
};

}  // namespace frit::python
