#include <bit>

#include "array/bounds.hpp"
#include "array/storage.hpp"
#include "primitives/ordering.hpp"
#include "primitives/scan.hpp"
#include "support/arithmetic.hpp"
#include "support/lock.hpp"

namespace frit::array {
namespace {

constexpr std::string_view sort_source =
#include "primitives/sort.cl.inc"
    ;

constexpr std::int64_t longest_ranked_on_cpu = 96;
constexpr std::int64_t longest_ranked_on_gpu = 1024;
constexpr std::int64_t least_cpu_chunk = 1 << 16;
constexpr int least_cooperating = 16;               // a team
constexpr std::int64_t least_groups_per_unit = 16;  // of a GPU, where each counts several chunks
constexpr std::int64_t least_for_long_chunks = 1 << 22;
constexpr int memory_for_long_chunks = 48 << 10;
constexpr int digit_bits = 8;

DType counter_for(std::int64_t length) { return length <= INT32_MAX ? DType::int32 : DType::int64; }

class Sorter {
public:
    explicit Sorter(Launches& launches)
        : launches_(launches),
          in_(launches.input(0)),
          length_(in_.shape.back()),
          rows_(in_.size() / length_),
          counter_(counter_for(length_)),
          with_order_(launches.wants(1)),
          types_(text("{}typedef {} I;\n#define WITH_ORDER {:d}\n", ordering_of(in_.dtype),
                      graph::info(counter_).memory_type, with_order_)) {}

    void by_rank() {
        const Buffers out = results();
        launches_.launch_units({sort_source, types_ + "#define RANK\n", "rank_sort"},
                               {in_.size(), length_, moved()},
                               {in_, out.values, out.order, length_});
    }

    // The passes alternate between two sets of buffers, so that the last pass writes to the
    // results.
    void by_digits(int passes) {
        const bool serial = launches_.is_cpu() || launches_.group_size() < least_cooperating;
        const std::string preamble = serial ? types_
                                            : text("{}#define ITEMS {}\n#define MOST_TOGETHER {}\n",
                                                   types_, items(), most_together());
        const std::int64_t per_core =
            divide_up(length_, divide_up(launches_.compute_units(), rows_));
        const std::int64_t span = serial ? std::max(per_core, least_cpu_chunk)
                                         : std::int64_t{items()} * launches_.group_size();
        const std::int64_t chunks = divide_up(length_, span);
        const std::int64_t together =
            std::clamp<std::int64_t>(per_core / span / least_groups_per_unit, 1, most_together());
        const auto launch = [&](const char* name, std::int64_t units, std::int64_t bytes,
                                std::initializer_list<kernels::Argument> arguments) {
            const kernels::Amount amount{rows_ * units, std::min(span, length_), bytes};
            if (serial)
                return launches_.launch_units({sort_source, preamble, name}, amount, arguments);
            launches_.launch_groups({sort_source, preamble, name}, amount, arguments);
        };

        const Lines table{rows_, chunks << digit_bits, 1};
        const Operand counts = launches_.scratch(counter_, table.size());
        const Operand ends = launches_.scratch(counter_, table.size());
        const std::array turns{results(), passes > 1 ? spare() : results()};
        Buffers from{in_, kernels::null_buffer};
        for (int pass = 0; pass < passes; ++pass) {
            const std::int64_t shift = std::int64_t{digit_bits} * pass;
            const Buffers& to = turns[(passes - 1 - pass) % 2];
            launch("count_digits", serial ? chunks : divide_up(chunks, together), in_.bytes(),
                   {from.values, counts, length_, chunks, serial ? span : together, shift});
            launch_scan(launches_, "add", counts, ends, table);
            launch(
                "move_by_digit", chunks, moved(),
                {from.values, to.values, from.order, to.order, ends, length_, chunks, span, shift});
            from = to;
        }
    }

private:
    struct Buffers {
        kernels::Argument values;
        kernels::Argument order;
    };

    // How many of a chunk's elements a work-item takes. The fewest fit where the tallies were, and
    // more are written out in longer runs.
    int items() const {
        const bool takes_more = length_ >= least_for_long_chunks && counter_ == DType::int32 &&
                                launches_.local_memory() >= memory_for_long_chunks;
        return (graph::size_of(in_.dtype) == 8 ? 8 : 16) + (takes_more ? 8 : 0);
    }

    int most_together() const { return std::max(launches_.group_size() / 32, 1); }

    Buffers results() {
        Buffers both{launches_.result(0), kernels::null_buffer};
        if (with_order_) both.order = launches_.result(1);
        return both;
    }

    Buffers spare() {
        Buffers both{launches_.scratch(in_.dtype, in_.size()), kernels::null_buffer};
        if (with_order_) both.order = launches_.scratch(counter_, in_.size());
        return both;
    }

    std::int64_t moved() const {
        return 2 * (in_.bytes() + (with_order_ ? in_.size() * graph::size_of(counter_) : 0));
    }

    Launches& launches_;
    Operand in_;
    std::int64_t length_;
    std::int64_t rows_;
    DType counter_;
    bool with_order_;
    std::string types_;
};

struct Sort {
    static constexpr Traits traits{"sort"};

    std::int32_t passes;  ///< how many bytes may differ among the keys, from the lowest up

    static Specs results(std::span<const Spec> inputs) {
        return {inputs[0], {counter_for(inputs[0].shape.back()), inputs[0].shape}};
    }

    void launch(Launches& launches) const {
        const std::int64_t length = launches.input(0).shape.back();
        Sorter sorter(launches);
        if (length > (launches.is_cpu() ? longest_ranked_on_cpu : longest_ranked_on_gpu))
            return sorter.by_digits(passes);
        sorter.by_rank();
    }

    // Each value's gradient goes back to where the value came from.
    static Gradient gradient(std::span<const Input> /*inputs*/, const Results& results) {
        return {[order = saved(results[1])](GradientFlow& flow) {
            const NDArray& sorted = *flow.gradient_of(0);
            const NDArray unsorted = full(sorted.engine(), sorted.shape(), 0, sorted.dtype());
            Layout row_starts = unsorted.layout();
            row_starts.shape.back() = 1;
            scatter(unsorted, places_of(unsorted, row_starts) + order, sorted, std::nullopt, true);
            flow.give(0, unsorted);
        }};
    }
};

// Integers between two ends share all the high bytes that the ends share.
int passes_for(DType dtype, const graph::Range& range) {
    const int size = graph::size_of(dtype);
    if (!graph::is_integer(dtype) || range.is_nominal || range.ends.empty() ||
        !graph::Range::of(dtype).ends.contains(range.ends))
        return size;
    const auto bits = [](graph::Interval::Number end) {
        return end < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(end))
                       : static_cast<std::uint64_t>(end);
    };
    const auto differing = std::bit_width(bits(range.ends.least) ^ bits(range.ends.most));
    return std::clamp(static_cast<int>(divide_up(differing, digit_bits)), 1, size);
}

}  // namespace

Sorted sort_rows(const NDArray& rows) {
    const EngineLock lock;
    // Another thread may write to `rows`, so the range and the elements both come from this.
    const NDArray keys = graph::is_integer(rows.dtype()) ? readable(rows) : rows;
    const graph::Range range = known_range(keys);
    const Results results = record(Sort{passes_for(keys.dtype(), range)}, {keys});
    state_range(results[0], range);
    state_range(results[1], graph::Range::between(0, rows.shape().back() - 1));
    return {results[0], results[1]};
}

}  // namespace frit::array
