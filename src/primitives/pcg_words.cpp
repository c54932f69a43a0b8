#include <cmath>

#include "array/bounds.hpp"
#include "array/host.hpp"
#include "array/storage.hpp"
#include "engine/engine.hpp"
#include "primitives/pcg_parts.hpp"
#include "support/arithmetic.hpp"
#include "support/lock.hpp"

namespace frit::array {
namespace {

constexpr std::string_view pcg_words_source =
#include "primitives/pcg.cl.inc"
#include "primitives/pcg_words.cl.inc"
    ;

/// How words become numbers.
struct WordRule {
    int words_in_output() const { return 64 / bits; }

    DType dtype;
    std::uint8_t bits;  ///< of a word
    bool rejects = false;
    bool counts = false;  ///< it only counts the numbers of each chunk
};

/// The inputs are the chunks' starts, and then the kernel's scalars from `STREAM` on.
struct PcgWords {
    static constexpr Traits traits{"pcg"};

    std::int64_t size;  ///< of the result
    std::int32_t span;
    WordRule rule;

    Specs results(std::span<const Spec> /*inputs*/) const {
        return {{rule.counts ? DType::int32 : rule.dtype, {size}}};
    }

    // The conversions are spelled out, since `declare_builtins` cannot see a name that is pasted.
    std::string preamble(const Launches& launches) const {
        const auto type_of_size = [](graph::Category category, int bytes) {
            return graph::info(graph::smallest_of(category, bytes)).memory_type;
        };
        using enum graph::Category;
        const int bytes = graph::size_of(rule.dtype);
        const bool is_float = graph::is_floating(rule.dtype);
        return text(
            "{0}#define M {1}\n#define TO_M(x) convert_{1}{2}(x)\n"
            "#define TO_SIGNED(x) convert_{3}{2}(x)\n#define WORD {4}\n#define BITS {5}\n"
            "#define DIGITS {6}\n#define REJECTS {7:d}\n{8}",
            pcg_preamble(launches),
            is_float ? graph::info(rule.dtype).memory_type : type_of_size(unsigned_integer, bytes),
            launches.is_cpu() ? "8" : "", type_of_size(signed_integer, bytes),
            type_of_size(unsigned_integer, rule.bits / 8), int{rule.bits},
            is_float ? (bytes == 8 ? 53 : 24) : 0, rule.rejects,
            rule.counts ? "#define COUNTS\n" : "");
    }

    void launch(Launches& launches) const {
        const Operand out = launches.result(0);
        const auto in = [&](int index) { return launches.input(index); };
        const std::int64_t chunks =
            rule.counts    ? size
            : rule.rejects ? in(0).size() - 1
                           : divide_up(size, std::int64_t{span} * rule.words_in_output());
        const auto list = [&](const char* name, std::initializer_list<kernels::Argument> all) {
            const WrittenKernel kernel{pcg_words_source, preamble(launches), name};
            const kernels::Amount amount{chunks, span, out.bytes()};
            launches.is_cpu() ? launches.launch_units(kernel, amount, all)
                              : launches.launch_groups(kernel, amount, all);
        };
        if (rule.counts)
            return list("pcg_count", {out, span, in(1), in(2), in(3), in(4), in(5), in(6), in(7)});
        list("pcg_fill", {out, size, rule.rejects ? kernels::Argument(in(0)) : kernels::null_buffer,
                          span, in(1), in(2), in(3), in(4), in(5), in(6), in(7), in(8), in(9)});
    }
};

class WordDraw {
public:
    /// `scale` is the range of integers, and the `threshold` is that of Lemire's method.
    WordDraw(Engine& engine, const Pcg64& stream, std::int64_t count, WordRule rule,
             const Number& start, const Number& scale, std::uint64_t threshold = 0)
        : engine_(engine),
          stream_(stream),
          count_(count),
          rule_(rule),
          start_(start),
          scale_(scale),
          threshold_(threshold) {
        take_spare();
    }

    PcgDraw without_rejection() const {
        const std::int64_t outputs = (count_ - lead_ - 1) / rule_.words_in_output();
        return finish(no_starts(), outputs, lead_ + outputs * rule_.words_in_output());
    }

    std::optional<PcgDraw> with_rejection() const {
        const std::vector<std::int32_t> counts = count_chunks();
        std::vector<std::int64_t> starts{lead_};
        for (const std::int32_t each : counts) {
            const std::int64_t before = starts.back();
            starts.push_back(std::min(before + each, count_));
            if (starts.back() < count_) continue;
            const std::int64_t outputs = (std::ssize(starts) - 2) * span();
            // The size is part of the plan's key, so it must not depend on the state.
            starts.resize(counts.size() + 1, count_);
            return finish(
                from_host(engine_, starts.data(), DType::int64, {std::ssize(starts)}, {0}), outputs,
                before);
        }
        return std::nullopt;
    }

private:
    // A jump takes as long as about a hundred outputs, so a GPU's work-item takes as many as the
    // size allows. The span is a multiple of every work-group size.
    std::int32_t span() const {
        if (engine_.library().is_cpu()) return 4096;
        const std::int64_t rows = count_ / rule_.words_in_output() >> 18;
        return 256 * static_cast<std::int32_t>(std::clamp<std::int64_t>(rows, 8, 128));
    }

    void take_spare() {
        if (rule_.bits == 64 || !stream_.spare) return;
        const std::uint64_t mask = UINT64_MAX >> (64 - rule_.bits);
        const auto range = static_cast<std::uint64_t>(scale_.integer());
        for (int shift = 0; shift < 32; shift += rule_.bits) {
            const std::uint64_t word = *stream_.spare >> shift & mask;
            if ((word * range & mask) >= threshold_) spare_ |= word << (rule_.bits * lead_++);
        }
        stream_.spare.reset();
    }

    NDArray no_starts() const { return from_block(engine_, DType::int64, {0}); }

    NDArray recorded(WordRule rule, std::int64_t size, const NDArray& starts) const {
        return record(PcgWords{size, span(), rule},
                      {starts, high_bits(stream_.state), low_bits(stream_.state),
                       high_bits(stream_.increment), low_bits(stream_.increment), start_, scale_,
                       low_bits(threshold_), low_bits(spare_), low_bits(lead_)})[0];
    }

    // This takes at least eight standard deviations more words than the mean that is needed.
    std::vector<std::int32_t> count_chunks() const {
        const double rejected = std::ldexp(static_cast<double>(threshold_), -rule_.bits);
        const double mean = static_cast<double>(count_) / (1 - rejected);
        const auto words = static_cast<std::int64_t>(mean + 12 * std::sqrt(mean) + 64);
        std::vector<std::int32_t> counts(
            divide_up(words, std::int64_t{span()} * rule_.words_in_output()));
        WordRule counting = rule_;
        counting.counts = true;
        counting.dtype = DType::uint64;  // so that all dtypes share the kernel
        to_host(recorded(counting, std::ssize(counts), no_starts()), counts.data());
        return counts;
    }

    /// The first `outputs` give `made` numbers, with those of the spare half.
    PcgDraw finish(const NDArray& starts, std::int64_t outputs, std::int64_t made) const {
        Pcg64 near_end = stream_;
        near_end.skip(stream_.jump_of(outputs));
        return {recorded(rule_, count_, starts), near_end, count_ - made};
    }

    Engine& engine_;
    Pcg64 stream_;
    std::int64_t count_;
    WordRule rule_;
    Number start_;
    Number scale_;
    std::uint64_t threshold_;
    std::uint64_t spare_ = 0;  ///< the words of the spare half that give numbers
    std::int64_t lead_ = 0;    ///< how many those are
};

}  // namespace

PcgDraw pcg_uniform(Engine& engine, const Pcg64& stream, std::int64_t count, double start,
                    double scale, DType dtype) {
    const EngineLock lock;
    const WordRule rule{dtype, static_cast<std::uint8_t>(8 * graph::size_of(dtype))};
    return WordDraw(engine, stream, count, rule, Number(start).with_dtype(dtype),
                    Number(scale).with_dtype(dtype))
        .without_rejection();
}

std::optional<PcgDraw> pcg_integers(Engine& engine, const Pcg64& stream, std::int64_t count,
                                    Number::Integer low, Number::Integer last, DType dtype) {
    const EngineLock lock;
    const Number::Integer range = last - low + 1;
    const int bits =
        range > Number::Integer{1} << 32 ? 64 : std::min(8 * graph::size_of(dtype), 32);
    const auto threshold = static_cast<std::uint64_t>((Number::Integer{1} << bits) % range);
    const WordDraw draw(engine, stream, count,
                        {dtype, static_cast<std::uint8_t>(bits), threshold != 0}, low_bits(low),
                        low_bits(range), threshold);
    std::optional<PcgDraw> drawn =
        threshold != 0 ? draw.with_rejection() : draw.without_rejection();
    if (drawn) state_range(drawn->numbers, graph::Range::between(low, last));
    return drawn;
}

}  // namespace frit::array
