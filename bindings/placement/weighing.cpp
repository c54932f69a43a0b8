#include "placement/weighing.hpp"

#include <algorithm>

#include "engine/registry.hpp"
#include "ndarray/nests.hpp"
#include "placement/ledger.hpp"
#include "placement/placement.hpp"

namespace frit::python {
namespace {

constexpr std::int64_t parts_in_a_whole = 8;
constexpr std::int64_t most_blank_on_gpu = 1 << 23;

// Until the driver has started, work is priced as on a GPU.
const Prices* usual_prices = nullptr;

bool has_pending_operand(const Call& call) {
    const auto is_pending = [](nb::handle leaf) {
        return array_object(leaf) && array_object(leaf)->storage->is_pending();
    };
    return std::ranges::any_of(call.values,
                               [&](PyObject* each) { return any_leaf(each, is_pending); });
}

}  // namespace

Weighing::Weighing(const Routine& routine, const Call& call, const Survey& survey,
                   std::int64_t elements)
    : routine_(routine),
      call_(call),
      survey_(survey),
      quote_(routine, call,
             {std::max({survey.work, elements, routine.estimate ? routine.estimate(call) : 0}),
              survey.item_size}) {}

bool Weighing::is_large() const { return quote_.elements >= large_work; }

bool Weighing::uses_part_of(const Storage* storage) const {
    return storage && storage->is_large() && quote_.elements < storage->size() / parts_in_a_whole;
}

// On the device, each element that the host has read since the last such call would be a wait.
double Weighing::gain_from_host(const Prices& prices) const {
    const double there_and_back =
        prices.wait + (prices.is_host ? 0 : 2 * prices.copy_of(survey_.movable_bytes));
    return quote_.gain(prices) - prices.copy_of(survey_.shared_bytes) -
           std::min(static_cast<double>(survey_.element_reads) * prices.wait, there_and_back);
}

bool Weighing::can_take_host_operands(array::Engine& engine) const {
    Storage* storage = survey_.largest_on_host;
    if (!storage) return true;
    const bool writes = survey_.written_on_host != nullptr;
    if (!storage->fits(engine)) return uses_part_of(storage) && !writes;
    if (!uses_part_of(storage)) return true;
    // Zeros that are hardly used must not be filled in.
    const Prices& prices = prices_of(engine);
    if (!prices.is_host && is_large() && storage->is_blank()) return true;
    if (storage->is_blank()) storage->note_host_write();
    return prices.is_host || survey_.written_on_host != storage ||
           storage->has_lost_enough(prices.wait + prices.copy_of(quote_.elements * 8), prices);
}

bool Weighing::should_start() const {
    if (quote_.is_small) return false;
    Ledger& ledger = Ledger::own();
    for (const Prices* each : {&gpu_prices, &cpu_prices}) {
        if (!is_large() && !(each->is_host && routine_.is_numpys_on_cpu))
            ledger.earn(*each, gain_from_host(*each));
    }
    const auto is_due = [&](const Prices& prices) {
        return gain_from_host(prices) > 0 && (is_large() || ledger.has_earned(prices));
    };
    if (!usual_prices && !is_due(gpu_prices)) return false;
    if (!device_is_usable()) return false;
    array::Engine& engine = engine::current_engine();
    const Prices& prices = *(usual_prices = &prices_of(engine));
    if (prices.is_host && numpy_wins_on_cpu(routine_, call_)) return false;
    const double gain = gain_from_host(prices);
    ledger.miss(gain);
    if (ledger.backs_off() || !is_due(prices) || !can_take_host_operands(engine)) return false;
    const bool is_handed_over = prices.is_host && quote_.elements >= Storage::least_large_size;
    return ledger.pays_for_upload(gain, is_handed_over ? 0 : prices.copy_of(survey_.movable_bytes));
}

// So a few pokes between sweeps leave a large array where it is, and a loop over its rows does not.
bool Weighing::should_stay_for_part(Storage& storage, const Prices& prices) const {
    if (quote_.gain(prices) > 0) return true;
    const bool needs_whole =
        routine_.access == Access::writes || routine_.access == Access::gathers;
    const bool is_fused = quote_.flow == Flow::fused && routine_.access != Access::gathers;
    if (!is_fused && !needs_whole) return false;  // the host copies the part, and counts that
    if (!storage.has_lost_enough(prices.launch + (is_fused ? 0 : prices.wait), prices)) return true;
    storage.move_to_host();
    return false;
}

bool Weighing::should_stay() const {
    array::Engine& engine = survey_.on_device->engine();
    const Prices& prices = prices_of(engine);
    if (prices.is_host && numpy_wins_on_cpu(routine_, call_)) return false;
    if (!can_take_host_operands(engine)) return false;
    Ledger& ledger = Ledger::own();
    if (is_large()) {
        // On a CPU, stored operands come to the host for nothing.
        if (!prices.is_host || (quote_.gain(prices) > 0 && !ledger.backs_off())) return true;
        ledger.miss(quote_.gain(prices));
        return has_pending_operand(call_);
    }
    if (uses_part_of(survey_.largest_on_device))
        return should_stay_for_part(*survey_.largest_on_device, prices);

    if (!quote_.is_small) {
        ledger.earn(prices, quote_.gain(prices));
        ledger.miss(quote_.gain(prices));
    } else if (quote_.waits || !ledger.bears_small_work()) {
        return false;
    }
    if (ledger.backs_off()) return false;
    if (quote_.flow == Flow::primitive) return ledger.has_earned(prices) && quote_.gain(prices) > 0;
    // What can join a kernel that must be built anyway costs nothing.
    return ledger.has_earned(prices) ||
           (quote_.flow != Flow::product && has_pending_operand(call_));
}

// The system gives such memory a page at a time, as it is used. But after one write all of it would
// have to be copied, so beside a busy GPU a grid starts there.
bool Weighing::should_start_blank() const {
    return usual_prices && !usual_prices->is_host && is_large() &&
           quote_.elements <= most_blank_on_gpu && !Ledger::own().backs_off() && device_is_usable();
}

bool Weighing::favours_device() const {
    if (routine_.makes_blank) return should_start_blank();
    const bool answer = survey_.on_device ? should_stay() : should_start();
    for (PyObject* each : call_.positions()) {
        if (array_object(each) && !quote_.is_small) array_object(each)->storage->element_reads = 0;
    }
    return answer;
}

void Weighing::book() const {
    const Prices& prices =
        survey_.on_device ? prices_of(survey_.on_device->engine()) : *usual_prices;
    Ledger::own().book(quote_, prices);
    if (quote_.gain(prices) <= 0) return;
    for (PyObject* each : call_.positions()) {
        const Array* array = array_object(each);
        if (array && !array->numpy()) array->storage->forget_losses();
    }
}

}  // namespace frit::python
