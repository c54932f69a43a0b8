#include "kernels/sample.hpp"

namespace frit::kernels {
namespace {

constexpr std::string_view sample_source =
#include "kernels/sample.cl.inc"
    ;

constexpr std::int64_t steps_per_variate = 256;

}  // namespace

runtime::Block sample(Library& library, Distribution distribution, std::uint64_t key,
                      const runtime::Block& first, const runtime::Block& second,
                      std::int64_t count) {
    const auto& kernels =
        library.load(sample_source, element_types(DType::uint64, "random_bits"), {"sample"});
    runtime::Block out = library.allocate(count, 8);
    library.launch_units(kernels[0], count, steps_per_variate, 16 * count,
                         {first, second, out, static_cast<std::int64_t>(key),
                          static_cast<std::int64_t>(distribution)});
    return out;
}

}  // namespace frit::kernels
