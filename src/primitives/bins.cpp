// Sums into bins without a sort. Their order of additions is not NumPy's, but no result depends on
// the timing of work-items.

#include <bit>

#include "engine/engine.hpp"
#include "primitives/primitive.hpp"
#include "support/arithmetic.hpp"

namespace frit::array {
namespace {

constexpr std::string_view bins_source =
#include "primitives/bins.cl.inc"
    ;

constexpr std::int64_t least_keys_for_a_table = 1 << 15;
constexpr std::int64_t keys_that_pay_for_a_bin = 2;  // in a table, which is cleared and then added
constexpr std::int64_t bins_between_tables = 32;     // so that no two cores share a cache line
constexpr std::int64_t most_bins_for_a_key = 2;      // that a GPU clears and reads
constexpr std::int64_t most_bins_in_a_cache = 1 << 18;
constexpr std::int64_t most_ranges = 8;  // since each reads all the keys
constexpr std::int64_t most_table_bytes = 32768;
constexpr std::int64_t banks_of_local_memory = 32;
// Any usual number of resident work-groups divides this, so the last round leaves none idle.
constexpr std::int64_t groups_per_unit = 12;

// A GPU's atomics can add to these where they lie, which takes no memory for each bin.
bool is_whole_words(DType dtype) { return graph::is_integer(dtype) && graph::size_of(dtype) >= 4; }

bool is_dense(std::int64_t bins, std::int64_t keys) { return bins <= most_bins_for_a_key * keys; }

class Binner {
public:
    explicit Binner(Launches& launches)
        : launches_(launches),
          totals_(launches.result(0)),
          keys_(launches.input(1)),
          values_(launches.input(2)),
          has_edges_(launches.input_count() > 3),
          edges_(has_edges_ ? launches.input(3) : keys_),
          bins_(totals_.size()),
          counts_(values_.size() == 1 && (launches.is_cpu() || !is_whole_words(totals_.dtype) ||
                                          is_dense(bins_, keys_.size()))) {}

    void on_cpu() {
        const bool has_small_tables =
            bins_ <= most_bins_in_a_cache && 2 * keys_that_pay_for_a_bin * bins_ <= keys_.size();
        has_small_tables || has_edges_ ? by_tables() : by_ranges();
    }

    void on_gpu() {
        const DType dtype = totals_.dtype;
        const bool is_scaled = !counts_ && graph::is_floating(dtype);
        const int words = counts_ ? 1 : (graph::size_of(dtype) == 8 ? 2 : 1) + (is_scaled ? 2 : 0);
        const int items = counts_ ? 8 : 4;
        // Drivers keep some local memory for themselves.
        const std::int64_t table =
            std::min<std::int64_t>(most_table_bytes, launches_.local_memory() * 3 / 4) / 4;
        const std::string types = text("{}#define TABLE {}\n#define WORDS {}\n#define ITEMS {}\n",
                                       preamble(), table, words, items);

        const std::int64_t slots = bins_ * words <= table ? bins_ : table / (words + 1);
        const std::int64_t paying = keys_that_pay_for_a_bin * slots;
        const std::int64_t span =
            std::max({divide_up(keys_.size(), groups_per_unit * launches_.compute_units()),
                      std::int64_t{items} * launches_.group_size(), paying});
        const std::int64_t room =
            std::min({banks_of_local_memory, table / (slots * words), span / paying});
        const auto copies =
            static_cast<std::int64_t>(slots < bins_ ? 1 : std::bit_floor<std::uint64_t>(room));

        const bool is_direct = !counts_ && is_whole_words(dtype);
        const Operand sums =
            is_direct ? totals_ : launches_.scratch(DType::uint32, bins_ * (words + is_scaled));
        const auto pass = [&](const char* name) {
            launches_.launch_groups(
                {bins_source, types, name}, {divide_up(keys_.size(), span), span, bytes_read()},
                {keys_, keys_.offset(), values_, values_.offset(), step(), edges_, edges_.offset(),
                 keys_.size(), bins_, sums, slots, copies});
        };
        if (is_direct) return pass("add_words");
        launches_.launch_units({bins_source, types, "clear_words"}, {sums.size(), 1, sums.bytes()},
                               {sums});
        if (is_scaled) pass("find_tops");
        pass("add_words");
        launches_.launch_units({bins_source, types, "add_sums"},
                               {bins_, 1, sums.bytes() + 2 * totals_.bytes()},
                               {totals_, values_, values_.offset(), sums});
    }

private:
    void by_ranges() {
        const std::int64_t count = std::min<std::int64_t>(launches_.compute_units(), most_ranges);
        launches_.launch_units(
            {bins_source, preamble() + "#define BLOCK 2048\n", "add_to_range"},
            {count, keys_.size(), count * keys_.bytes() + values_.bytes()},
            {keys_, keys_.offset(), values_, values_.offset(), step(), edges_, edges_.offset(),
             keys_.size(), bins_, totals_, divide_up(bins_, count)});
    }

    void by_tables() {
        const std::string types = preamble();
        const std::int64_t least =
            std::max(keys_that_pay_for_a_bin * bins_, least_keys_for_a_table);
        const std::int64_t count =
            std::clamp<std::int64_t>(keys_.size() / least, 1, launches_.compute_units());
        const std::int64_t span = divide_up(keys_.size(), count);
        const std::int64_t pitch = bins_ + bins_between_tables;
        const bool is_narrow =
            counts_ || (graph::is_floating(totals_.dtype) && totals_.dtype != DType::float64);
        const Operand tables =
            launches_.scratch(is_narrow ? DType::uint32 : DType::uint64, count * pitch);
        launches_.launch_units({bins_source, types, "fill_tables"}, {count, span, bytes_read()},
                               {keys_, keys_.offset(), values_, values_.offset(), step(), edges_,
                                edges_.offset(), keys_.size(), bins_, tables, pitch, span});
        launches_.launch_units({bins_source, types, "add_tables"},
                               {bins_, count, tables.bytes() + 2 * totals_.bytes()},
                               {totals_, values_, values_.offset(), tables, pitch, count});
    }

    std::string preamble() const {
        const auto flag = [](bool is_set, const char* name) {
            return is_set ? text("#define {}\n", name) : "";
        };
        return text("{}{}typedef {} K;\ntypedef {} E;\ntypedef {} G;\n{}{}{}{}",
                    kernels::element_types(totals_.dtype),
                    kernels::comparing(keys_.dtype, edges_.dtype, launches_.quirks()),
                    graph::info(keys_.dtype).memory_type, graph::info(edges_.dtype).memory_type,
                    edges_.dtype == DType::float64 ? "double" : "float", flag(has_edges_, "EDGES"),
                    flag(counts_, "COUNTS"), flag(graph::is_floating(totals_.dtype), "FLOATS"),
                    flag(totals_.dtype == DType::bool_, "BOOLS"));
    }

    std::int64_t step() const { return values_.size() == 1 ? 0 : 1; }
    std::int64_t bytes_read() const { return keys_.bytes() + values_.bytes(); }

    Launches& launches_;
    Operand totals_;
    Operand keys_;
    Operand values_;
    bool has_edges_;
    Operand edges_;  ///< the keys stand in if there are none
    std::int64_t bins_;
    bool counts_;
};

/// The inputs are the totals, the keys, one value or a value for each key, and perhaps edges.
struct Bins {
    static constexpr Traits traits{"bins", Inputs::dense_from_offset, true};

    static Specs results(std::span<const Spec> inputs) { return {inputs[0]}; }

    static void launch(Launches& launches) {
        Binner binner(launches);
        launches.is_cpu() ? binner.on_cpu() : binner.on_gpu();
    }
};

}  // namespace

bool fits_bins(std::int64_t bins, std::int64_t keys) {
    return bins > 0 && keys > 0 && bins < INT32_MAX && keys < INT32_MAX;
}

bool suits_bins(const NDArray& totals, std::int64_t keys) {
    const std::int64_t bins = totals.size();
    if (!fits_bins(bins, keys) || graph::is_complex(totals.dtype())) return false;
    if (!totals.engine().library().is_cpu())
        return is_dense(bins, keys) || is_whole_words(totals.dtype());
    return keys >= 2 * least_keys_for_a_table;
}

NDArray add_to_bins(const NDArray& totals, const NDArray& keys, const NDArray& values,
                    const std::optional<NDArray>& edges) {
    if (edges) return record(Bins{}, {totals, keys, values, *edges})[0];
    return record(Bins{}, {totals, keys, values})[0];
}

}  // namespace frit::array
