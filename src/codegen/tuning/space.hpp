#pragma once

#include <optional>
#include <string_view>

#include "codegen/target.hpp"

// The values that each setting can have on a target. Every one of them gives right results.
namespace frit::codegen {

std::string_view name_of(Setting setting);
std::optional<Setting> setting_named(std::string_view name);

/// The settings that apply to the target.
std::vector<Setting> settings_of(const Target& target);

/// The tuned value, or else the default for the target.
SettingValue value_of(Setting setting, const Target& target);

bool is_possible(Setting setting, const SettingValue& value, const Target& target);

/// The possible values that lie a step from the present one. The likelier gains come first.
std::vector<SettingValue> neighbours_of(Setting setting, const Target& target);

}  // namespace frit::codegen
