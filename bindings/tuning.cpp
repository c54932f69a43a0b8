// What `frit tune` needs of the core. A tuning is a dict from the names of settings to their
// values.

#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "codegen/tuning/space.hpp"
#include "codegen/tuning/store.hpp"
#include "engine/registry.hpp"
#include "support/lock.hpp"
#include "support/text.hpp"

namespace frit::python {
namespace {

using NamedTuning = std::map<std::string, codegen::SettingValue>;

codegen::Setting to_setting(const std::string& name, const codegen::Target& target) {
    const std::optional<codegen::Setting> setting = codegen::setting_named(name);
    if (setting && std::ranges::count(settings_of(target), *setting) > 0) return *setting;
    throw ValueError(text("{} has no setting \"{}\"", target.device, name));
}

codegen::Target target_with(const NamedTuning& named) {
    const EngineLock lock;
    codegen::Target target = engine::current_engine().target();
    target.tuning.clear();
    for (const auto& [name, value] : named) {
        const codegen::Setting setting = to_setting(name, target);
        if (!is_possible(setting, value, target))
            throw ValueError(text("{} cannot have that {}", target.device, name));
        target.tuning[setting] = value;
    }
    return target;
}

NamedTuning present_settings() {
    const EngineLock lock;
    const codegen::Target& target = engine::current_engine().target();
    NamedTuning all;
    for (const codegen::Setting setting : settings_of(target))
        all[std::string(name_of(setting))] = value_of(setting, target);
    return all;
}

NamedTuning stored_tuning() {
    NamedTuning all;
    const cl::Device& device = engine::current_engine().runtime().device();
    for (const auto& [setting, value] : codegen::tuned_target(device).tuning)
        all[std::string(name_of(setting))] = value;
    return all;
}

// Tensor cores would hide the tiles that are being searched.
void try_tuning(const NamedTuning& named) {
    const EngineLock lock;
    codegen::Target target = target_with(named);
    target.forced_cores = codegen::Cores::plain;
    engine::current_engine().evaluator().configure(target, plan::Fusion::always);
}

}  // namespace

void bind_tuning(nb::module_& module) {
    module.def("present_settings", present_settings);
    module.def("stored_tuning", stored_tuning);
    module.def("try_tuning", try_tuning);
    module.def("neighbouring_values", [](const NamedTuning& named, const std::string& name) {
        const codegen::Target target = target_with(named);
        return neighbours_of(to_setting(name, target), target);
    });
    module.def("store_tuning", [](const NamedTuning& named) {
        codegen::store_tuning(engine::current_engine().runtime().device(),
                              target_with(named).tuning);
    });
}

}  // namespace frit::python
