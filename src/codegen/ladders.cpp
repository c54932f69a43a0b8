#include "codegen/ladders.hpp"

#include <algorithm>
#include <array>

namespace frit::codegen {
namespace {

constexpr auto ladders = std::to_array<Ladder>({
    {Setting::group_size, Style::gpu, 32, 256, 256},
    {Setting::rows_at_a_time, Style::cpu, 1, 4, 8},
    {Setting::shares_per_unit, Style::gpu, 1, 8, 32},
    {Setting::shares_per_unit, Style::cpu, 2, 16, 64},
    {Setting::stencil_width, Style::gpu, 32, 256, 512},
    {Setting::stencil_width, Style::cpu, 10, 160, 320},
    {Setting::stencil_tiles_per_unit, Style::gpu, 2, 16, 64},
    {Setting::stencil_tiles_per_unit, Style::cpu, 1, 4, 16},
});

}  // namespace

const Ladder* ladder_of(Setting setting, Style style) {
    const auto* found = std::ranges::find_if(ladders, [&](const Ladder& each) {
        return each.setting == setting && each.style == style;
    });
    return found == ladders.end() ? nullptr : &*found;
}

int number_of(Setting setting, const Target& target) {
    const auto tuned = target.tuning.find(setting);
    return tuned != target.tuning.end() ? tuned->second[0]
                                        : ladder_of(setting, target.style)->usual;
}

}  // namespace frit::codegen
