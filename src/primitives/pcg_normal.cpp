#include "array/host.hpp"
#include "engine/engine.hpp"
#include "primitives/pcg_parts.hpp"
#include "primitives/ziggurat.hpp"
#include "support/arithmetic.hpp"
#include "support/lock.hpp"

// A device's `exp` and `log1p` differ from the host's in their last bits, so they only decide
// comparisons that are not close. The host computes the numbers in the tail, one in 4000.
namespace frit::array {
namespace {

constexpr std::string_view pcg_normal_source =
#include "primitives/pcg.cl.inc"
#include "primitives/pcg_normal.cl.inc"
    ;

constexpr std::size_t most_tails = 12;
constexpr int most_tail_tries = 32;
constexpr std::int64_t steps_per_attempt = 8;

/// What the count has found in a chunk. Places are counted in outputs from the chunk's start.
struct Report {
    std::uint16_t entry;    ///< the place of its first attempt
    std::uint16_t overrun;  ///< how far its last attempt reaches into the next chunk
    std::uint16_t count;
    std::uint16_t tail_count;  ///< above `most_tails` if an attempt is doubtful, too
    std::array<std::uint16_t, most_tails> tails;
};

/// Where a chunk starts in its outputs, in the result, and in the list of the tail's numbers.
struct Start {
    std::int64_t entry;
    std::int64_t number;
    std::int64_t tail;
};

WrittenKernel normal_kernel(const Launches& launches, bool counts) {
    return {pcg_normal_source,
            text("{}#define MARGIN {}\n#define MOST_TAILS {}\n#define MOST_TAIL_TRIES {}\n{}",
                 pcg_preamble(launches), Ziggurat::margin, most_tails, most_tail_tries,
                 counts ? "#define COUNTS\n" : ""),
            counts ? "pcg_count_normal" : "pcg_fill_normal"};
}

/// The inputs are the tables and the stream. The result has a `Report` for each chunk.
struct CountNormal {
    static constexpr Traits traits{"pcg_count_normal"};

    std::int64_t chunks;
    std::int64_t span;

    Specs results(std::span<const Spec> /*inputs*/) const {
        return {{DType::uint16, {chunks, sizeof(Report) / sizeof(std::uint16_t)}}};
    }

    void launch(Launches& launches) const {
        const Operand out = launches.result(0);
        const auto in = [&](int index) { return launches.input(index); };
        launches.launch_units(normal_kernel(launches, true),
                              {chunks, steps_per_attempt * span, out.bytes()},
                              {out, span, in(0), in(1), in(2), in(3), in(4)});
    }
};

/// The inputs are the kernel's arguments from `starts` on.
struct FillNormal {
    static constexpr Traits traits{"pcg_normal"};

    std::int64_t count;
    std::int64_t span;

    Specs results(std::span<const Spec> /*inputs*/) const { return {{DType::float64, {count}}}; }

    void launch(Launches& launches) const {
        const Operand out = launches.result(0);
        const auto in = [&](int index) { return launches.input(index); };
        launches.launch_units(
            normal_kernel(launches, false), {in(0).shape[0], steps_per_attempt * span, out.bytes()},
            {out, count, span, in(0), in(1), in(2), in(3), in(4), in(5), in(6), in(7), in(8)});
    }
};

struct Settled {
    std::vector<Start> starts;
    std::vector<double> tails;
    Pcg64 last_chunk;  ///< at its first attempt
};

std::optional<Settled> settle(std::span<const Report> reports, Pcg64 stream, std::int64_t count,
                              std::int64_t span, const Ziggurat& ziggurat) {
    Settled settled;
    settled.starts.reserve(reports.size());
    const Pcg64::Jump to_next_chunk = stream.jump_of(span);
    std::int64_t made = 0;
    std::uint16_t overrun = 0;
    for (const Report& report : reports) {
        if (report.entry != overrun || report.tail_count > most_tails) break;
        settled.starts.push_back({report.entry, made, std::ssize(settled.tails)});
        for (const std::uint16_t place : std::span(report.tails).first(report.tail_count)) {
            Pcg64 there = stream;
            there.skip(stream.jump_of(place));
            settled.tails.push_back(ziggurat.tail(there));
        }
        made += report.count;
        if (made >= count) {
            stream.skip(stream.jump_of(report.entry));
            settled.last_chunk = stream;
            return settled;
        }
        overrun = report.overrun;
        stream.skip(to_next_chunk);
    }
    return std::nullopt;
}

}  // namespace

std::optional<PcgDraw> pcg_normal(Engine& engine, const Pcg64& stream, std::int64_t count,
                                  double centre, double scale, const Ziggurat& ziggurat) {
    const EngineLock lock;
    const auto upload = [&](std::span<const double> numbers) {
        return from_host(engine, numbers.data(), DType::float64, {std::ssize(numbers)}, {0});
    };
    const NDArray tables = upload(ziggurat.tables());
    // A GPU needs many chunks, and the host has some work for each.
    const std::int64_t span = engine.library().is_cpu() ? 2048 : count < 1 << 24 ? 256 : 1024;
    // A number takes 1.022 outputs on average.
    std::vector<Report> reports(divide_up(count + count / 40 + 2048, span));
    to_host(record(CountNormal{std::ssize(reports), span},
                   {tables, high_bits(stream.state), low_bits(stream.state),
                    high_bits(stream.increment), low_bits(stream.increment)})[0],
            reports.data());

    std::optional<Settled> settled = settle(reports, stream, count, span, ziggurat);
    if (!settled) return std::nullopt;
    const std::int64_t left = count - settled->starts.back().number;
    // The sizes are part of the plan's key, so they must not depend on the state. A chunk that
    // starts at the end of the result does nothing.
    settled->starts.resize(reports.size(), {0, count, 0});
    settled->tails.resize(std::max<std::size_t>(settled->tails.size(), count / 2048 + 64));
    const NDArray starts =
        from_host(engine, settled->starts.data(), DType::int64, {std::ssize(reports), 3}, {0, 1});
    const NDArray numbers = record(
        FillNormal{count, span},
        {starts, upload(settled->tails), tables, high_bits(stream.state), low_bits(stream.state),
         high_bits(stream.increment), low_bits(stream.increment),
         Number(centre).with_dtype(DType::float64), Number(scale).with_dtype(DType::float64)})[0];
    return PcgDraw{numbers, settled->last_chunk, left};
}

}  // namespace frit::array
