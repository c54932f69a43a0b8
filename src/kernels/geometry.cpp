#include "kernels/geometry.hpp"

#include "support/arithmetic.hpp"
#include "support/text.hpp"

namespace frit::kernels {
namespace {

constexpr std::string_view common =
#include "kernels/common.cl.inc"
    ;

constexpr std::int64_t items_per_core = 8;
constexpr std::int64_t least_steps_per_item = 1 << 15;  // that pay for waking another core

cl::Sizes one_axis(std::int64_t size) { return {static_cast<std::size_t>(size)}; }

}  // namespace

std::string Geometry::definitions() const {
    return text("#define GROUP {}\n#define UNROLLED {}\n#define HAS_PTX {:d}\n", group_size(),
                codegen::unrolling(target_.unrolls), target_.has_ptx);
}

std::string Geometry::preamble() const {
    std::string flags;
    if (target_.quirks.has(cl::Quirk::miscompiles_choice_of_bytes)) {
        flags += "#define MISCOMPILES_CHOICE_OF_BYTES\n";
    }
    if (target_.quirks.has(cl::Quirk::hides_sub_groups)) {
        flags += text("#if {}\n#define HAS_SUB_GROUPS\n#endif\n", codegen::has_sub_groups);
    }
    return text("{}{}\n{}", flags, common, definitions());
}

std::int64_t Geometry::share_of(std::int64_t units, std::int64_t cost) const {
    if (!is_cpu()) return 1;
    return std::max(divide_up(units, compute_units() * items_per_core),
                    divide_up(least_steps_per_item, std::max<std::int64_t>(cost, 1)));
}

cl::Range Geometry::range_of_units(std::int64_t units, std::int64_t share) const {
    const std::int64_t local = is_cpu() ? 1 : group_size();
    return {one_axis(round_up(divide_up(units, share), local)), one_axis(local)};
}

cl::Range Geometry::range_of_groups(std::int64_t groups) const {
    return {one_axis(groups * group_size()), one_axis(group_size())};
}

}  // namespace frit::kernels
