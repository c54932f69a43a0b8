#include "placement/ledger.hpp"

#include <algorithm>

namespace frit::python {
namespace {

constexpr double price_of_entry = 100e6;
constexpr double most_lost = 8e6;
constexpr double least_patience = 0.25e6;
constexpr double most_patience = 1e9;
constexpr std::int64_t seeded_numbers_for_entry = 1 << 25;
constexpr int most_small_calls_in_a_row = 64;

}  // namespace

Ledger& Ledger::own() {
    thread_local Ledger ledger;
    return ledger;
}

void Ledger::earn(const Prices& prices, double gain) {
    double& earned = earned_[prices.is_host];
    if (earned < price_of_entry) earned = std::max(earned + gain, 0.0);
}

bool Ledger::has_earned(const Prices& prices) const {
    return earned_[prices.is_host] >= price_of_entry;
}

void Ledger::miss(double gain) {
    if (!backs_off_) return;
    missed_ = std::max(missed_ + gain, 0.0);
    if (missed_ >= patience_) resume();
}

void Ledger::resume() {
    backs_off_ = false;
    lost_ = profit_ = 0;
    booked_ = tally();
}

bool Ledger::pays_for_upload(double gain, double price) {
    waiting_for_upload_ += gain;
    if (waiting_for_upload_ < price) return false;
    waiting_for_upload_ = 0;
    return true;
}

bool Ledger::pays_for_factorisations(double gain) {
    // They take a few seconds, but only in the first run on a machine.
    constexpr double builds = 0.5e9;
    return (on_large_matrices_ += gain) >= builds;
}

bool Ledger::pays_for_seeded_draws(std::int64_t count) {
    seeded_numbers_ = std::min(seeded_numbers_ + count, seeded_numbers_for_entry);
    return seeded_numbers_ == seeded_numbers_for_entry;
}

void Ledger::book(const Quote& quote, const Prices& prices) {
    const Tally now = tally();
    const Tally before = std::exchange(booked_, now);
    const double gain = quote.gain_on_elements(prices) -
                        static_cast<double>(now.launches - before.launches) * prices.launch -
                        static_cast<double>(now.plans - before.plans) * prices.plan -
                        static_cast<double>(now.waits - before.waits) * prices.wait -
                        prices.copy_of(now.bytes_copied - before.bytes_copied);
    small_calls_in_a_row_ =
        quote.is_small ? std::min(small_calls_in_a_row_ + 1, most_small_calls_in_a_row) : 0;
    if (backs_off_) return miss(gain);
    profit_ += gain;
    lost_ = std::max(lost_ - gain, 0.0);
    if (lost_ <= most_lost) return;
    backs_off_ = true;
    missed_ = 0;
    patience_ =
        profit_ > 0 ? least_patience : std::clamp(8 * patience_, 4 * most_lost, most_patience);
}

bool Ledger::bears_small_work() const { return small_calls_in_a_row_ < most_small_calls_in_a_row; }

}  // namespace frit::python
