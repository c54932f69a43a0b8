#include "placement/sparse_masks.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "ndarray/nests.hpp"
#include "placement/costs.hpp"
#include "support/hash.hpp"
#include "support/lock.hpp"

namespace frit::python {
namespace {

// These are in additions for each element. The first hides behind the loads of a pass.
constexpr double cost_within_a_pass = 15;
constexpr double cost_of_pass = 32;
constexpr double cost_of_selecting = 64;
constexpr double cost_of_short_row = 128;

constexpr double sparse_share = 1.0 / 32;
// NumPy has a quick loop only for a mask over all axes, and takes far longer for each chosen row.
constexpr double sparse_share_of_rows = 1.0 / 256;
constexpr int selections_before_count = 8;
constexpr int passes_before_count_on_gpu = 4;
constexpr int row_masks_before_count = 32;
constexpr int flags_sampled = 512;

/// What is known of a mask that was lately used. It only steers placement, so it may be stale.
struct MaskNote {
    std::uint64_t value = 0;  ///< its sequence, which does not keep it alive
    std::int64_t offset = 0;
    std::int64_t size = 0;
    int selections = 0;
    std::optional<double> share;  ///< of the flags that are true
};

std::array<MaskNote, 16> mask_notes;  // the latest comes first

MaskNote& note_on(const NDArray& flags) {
    const EngineLock lock;
    const MaskNote blank{flags.value()->sequence(), flags.layout().offset, flags.size()};
    const auto is_same = [&](const MaskNote& note) {
        return note.value == blank.value && note.offset == blank.offset && note.size == blank.size;
    };
    const auto place = std::find_if(mask_notes.begin(), mask_notes.end() - 1, is_same);
    if (!is_same(*place)) *place = blank;
    std::rotate(mask_notes.begin(), place, place + 1);
    return mask_notes.front();
}

double share_chosen_by(array::Mask& mask) {
    if (const std::optional<double> known = note_on(mask.flags()).share) return *known;
    const double share =
        static_cast<double>(mask.count()) / static_cast<double>(mask.flags().size());
    note_on(mask.flags()).share = share;
    return share;
}

std::optional<double> share_in_sample(PyArrayObject* flags) {
    const auto size = static_cast<std::uint64_t>(element_count(flags));
    if (!PyArray_ISONESEGMENT(flags) || size == 0) return std::nullopt;
    int chosen = 0;
    for (std::uint64_t draw = 0; draw < flags_sampled; ++draw)
        chosen += PyArray_BYTES(flags)[scramble(draw) % size] != 0;
    return static_cast<double>(chosen) / flags_sampled;
}

// A loop over many small groups has a new mask for each, and no note helps. So a mask over rows is
// counted at doubling intervals, and so is the one after any that proves sparse.
bool finds_few_rows(array::Mask& mask) {
    static std::uint64_t uncounted = 0;
    static bool was_sparse = false;
    if (!was_sparse) {
        ++uncounted;
        if (uncounted < row_masks_before_count || !std::has_single_bit(uncounted)) return false;
    }
    was_sparse = share_chosen_by(mask) < sparse_share_of_rows;
    return was_sparse;
}

bool chooses_few(const array::Deferred& selection) {
    const std::optional<double> share = note_on(selection.mask()->flags()).share;
    return share ? *share < sparse_share
                 : selection.rank() > 1 && finds_few_rows(*selection.mask());
}

bool is_cheaper_resolved(const array::Deferred& selection, double cost) {
    if (cost <= cost_within_a_pass) return false;
    const double share = share_chosen_by(*selection.mask());
    return cost > cost_within_a_pass + share * (cost + cost_of_selecting);
}

}  // namespace

std::optional<double> sample_mask_in(nb::handle key) {
    for (PyObject* item : items_of(key)) {
        const Array* own = state_of(item);
        if (own && own->numpy() && PyArray_ISBOOL(own->numpy()))
            return share_in_sample(own->numpy());
    }
    return std::nullopt;
}

void note_selection_by(array::Mask& mask, std::optional<double> sampled) {
    MaskNote& note = note_on(mask.flags());
    if (!note.share) note.share = sampled;
    if (!note.share && ++note.selections >= selections_before_count) share_chosen_by(mask);
}

bool is_sparse_mask(const Array& mask, int rank) {
    const std::optional<double> share =
        mask.numpy() ? share_in_sample(mask.numpy()) : note_on(*mask.device).share;
    return share.value_or(1) < (mask.rank() < rank ? sparse_share_of_rows : sparse_share);
}

bool wastes_work(const array::Deferred& selection, bool is_named, bool on_cpu) {
    if (!on_cpu && selection.passes() < passes_before_count_on_gpu) return false;
    if (on_cpu && chooses_few(selection)) return true;
    const double others = std::max(selection.passes(), is_named ? 1 : 0) * cost_of_pass;
    return is_cheaper_resolved(selection, others + (on_cpu ? selection.cost() : 0));
}

bool is_quicker_scattered(const array::Deferred& selection, const NDArray& target) {
    const std::int64_t line = target.shape().back();
    const bool has_short_rows = selection.rank() > 1 && line > 1 && line < shortest_full_line;
    return is_cheaper_resolved(selection,
                               selection.cost() + (has_short_rows ? cost_of_short_row : 0));
}

}  // namespace frit::python
