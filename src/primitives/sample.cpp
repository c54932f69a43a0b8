#include "primitives/primitive.hpp"

namespace frit::array {
namespace {

constexpr std::string_view sample_source =
#include "primitives/sample.cl.inc"
    ;

constexpr std::int64_t steps_per_variate = 256;

/// The inputs are two parameters and the key.
struct Sample {
    static constexpr Traits traits{"sample"};

    Distribution distribution;

    static Specs results(std::span<const Spec> inputs) { return {inputs[0]}; }

    void launch(Launches& launches) const {
        const Operand out = launches.result(0);
        launches.launch_units(
            {sample_source, kernels::element_types(DType::uint64, "random_bits", launches.quirks()),
             "sample"},
            {out.size(), steps_per_variate, 2 * out.bytes()},
            {launches.input(0), launches.input(1), out, launches.input(2),
             static_cast<std::int64_t>(distribution)});
    }

    static Gradient gradient(std::span<const Input> /*inputs*/, const Results& /*results*/) {
        return {.name = "random sampling by rejection"};
    }
};

}  // namespace

NDArray sample(Distribution distribution, std::uint64_t key, const NDArray& first,
               const NDArray& second) {
    const NDArray& other = distribution == Distribution::binomial ? second : first;
    return record(Sample{distribution}, {first, other, Number(key).with_dtype(DType::uint64)})[0];
}

}  // namespace frit::array
