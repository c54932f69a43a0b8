#include "array/bounds.hpp"
#include "array/storage.hpp"
#include "engine/engine.hpp"
#include "primitives/scan.hpp"
#include "support/arithmetic.hpp"
#include "support/lock.hpp"

// The size of a selection depends on the data, and a value's size is known when it is recorded. So
// a first primitive counts, the host waits for the total, and a second one is recorded with that
// size.
namespace frit::array {
namespace {

constexpr std::string_view compact_source = R"(
// Keeps the elements that a mask chooses, or without WITH_VALUES their places. A unit is a chunk.

#ifdef COUNTS

kernel void count_chosen(UNITS, global const uchar *mask, global long *counts, long n, long span) {
    FOR_EACH_UNIT {
        int count = 0;
        for (long i = unit * span; i < min(n, (unit + 1) * span); ++i) count += mask[i] != 0;
        counts[unit] = count;
    }
}

#else

#if WITH_VALUES
#define KEPT(i) in[first + (i)]
#else
#define KEPT(i) (i)
#endif

// `ends` are the running sums of the counts. Every element is written, and the next one overwrites
// it unless it is chosen. That avoids a branch that cannot be predicted. A CPU first tests whether
// a run of 16 is all chosen or all dropped.
kernel void keep_chosen(UNITS, global const uchar *mask, global const M *in, long first,
                        global M *out, global const long *ends, long n, long span) {
    FOR_EACH_UNIT {
        const long end = ends[unit];
        long i = unit * span, to = unit > 0 ? ends[unit - 1] : 0;
#if BY_RUNS
        for (; to < end && i + 16 <= n; i += 16) {
            const char16 chosen = vload16(0, mask + i) != (uchar)0;
            if (all(chosen)) {
                for (int k = 0; k < 16; ++k) out[to + k] = KEPT(i + k);
                to += 16;
            } else if (any(chosen) && to + 16 > end) {
                for (int k = 0; k < 16 && to < end; ++k) {
                    out[to] = KEPT(i + k);
                    to += mask[i + k] != 0;
                }
            } else if (any(chosen)) {
                for (int k = 0; k < 16; ++k) {
                    out[to] = KEPT(i + k);
                    to += mask[i + k] != 0;
                }
            }
        }
#endif
        for (; to < end; ++i) {
            out[to] = KEPT(i);
            to += mask[i] != 0;
        }
    }
}

#endif
)";

constexpr std::int64_t cpu_span = 1 << 14;
constexpr std::int64_t gpu_span = 16;

/// For each chunk of `span` elements of a mask, how many are true up to its end.
struct CountChosen {
    static constexpr Traits traits{"count_chosen"};

    std::int64_t span;

    Specs results(std::span<const Spec> inputs) const {
        return {{DType::int64, {divide_up(inputs[0].size(), span)}}};
    }

    void launch(Launches& launches) const {
        const Operand mask = launches.input(0);
        const Operand ends = launches.result(0);
        const std::int64_t chunks = ends.size();
        const Operand counts = chunks > 1 ? launches.scratch(DType::int64, chunks) : ends;
        launches.launch_units({compact_source, "#define COUNTS\n", "count_chosen"},
                              {chunks, span, mask.bytes()}, {mask, counts, mask.size(), span});
        if (chunks > 1) launch_scan(launches, "add", counts, ends, {1, chunks, 1});
    }
};

/// The inputs are a mask, the result of `CountChosen` for it, and the elements. Without the
/// elements, the result is the positions at which the mask is true.
struct Compact {
    static constexpr Traits traits{"compact", Inputs::dense_from_offset};

    std::int64_t span;
    std::int64_t count;

    Specs results(std::span<const Spec> inputs) const {
        return {{inputs.size() > 2 ? inputs[2].dtype : DType::int64, {count}}};
    }

    void launch(Launches& launches) const {
        const bool with_values = launches.input_count() > 2;
        const Operand mask = launches.input(0);
        const Operand ends = launches.input(1);
        const Operand values = with_values ? launches.input(2) : mask;
        const Operand out = launches.result(0);
        const std::string preamble =
            text("{}#define WITH_VALUES {:d}\n#define BY_RUNS {:d}\n",
                 kernels::plain_bytes(graph::size_of(out.dtype)), with_values, launches.is_cpu());
        launches.launch_units(
            {compact_source, preamble, "keep_chosen"},
            {ends.size(), span, mask.bytes() + (with_values ? values.bytes() : 0) + out.bytes()},
            {mask, values, values.offset(), out, ends, mask.size(), span});
    }

    Gradient gradient(std::span<const Input> inputs, const Results& /*results*/) const {
        const auto rule = [self = *this, mask = saved(*inputs[0].array()),
                           ends = saved(*inputs[1].array())](GradientFlow& flow) {
            const NDArray& chosen = flow.gradient();
            const NDArray all = full(chosen.engine(), mask.shape(), 0, chosen.dtype());
            scatter(all, record(self, {mask, ends})[0], chosen, std::nullopt, true);
            flow.give(2, all);
        };
        return {rule, Saves::arrays, "indexing with a mask"};
    }
};

std::int64_t span_on(Engine& engine) { return engine.library().is_cpu() ? cpu_span : gpu_span; }

}  // namespace

CountedMask count_true(const NDArray& array) {
    const EngineLock lock;
    const NDArray flags = as_dtype(array, DType::bool_);
    const NDArray mask = flags.size() > 0 ? contiguous(flags) : flags;
    const NDArray ends = record(CountChosen{span_on(array.engine())}, {mask})[0];
    return {mask, ends, ends.size() > 0 ? read_integer(element_along(ends, 0, -1)) : 0};
}

NDArray compact(const NDArray& array, const CountedMask& counted) {
    const EngineLock lock;
    NDArray result = record(Compact{span_on(array.engine()), counted.count},
                            {counted.mask, counted.ends, array})[0];
    state_range(result, known_range(array));
    return result;
}

NDArray compact(const NDArray& array, const NDArray& mask) {
    require_same_device(array.engine(), mask);
    return compact(array, count_true(mask));
}

NDArray flat_nonzero(const CountedMask& counted) {
    const EngineLock lock;
    NDArray result = record(Compact{span_on(counted.mask.engine()), counted.count},
                            {counted.mask, counted.ends})[0];
    state_range(result, graph::Range::between(0, counted.mask.size() - 1));
    return result;
}

NDArray flat_nonzero(const NDArray& array) { return flat_nonzero(count_true(array)); }

}  // namespace frit::array
