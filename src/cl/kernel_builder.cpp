#include "cl/kernel_builder.hpp"

#include <map>
#include <set>
#include <utility>

#include "cl/platform.hpp"
#include "support/hash.hpp"

namespace frit::cl {

std::string program_source(const std::vector<const KernelSource*>& kernels) {
    std::vector<std::string> parts;
    std::set<std::string_view> seen;
    for (const KernelSource* kernel : kernels) {
        for (const std::string& helper : kernel->helpers) {
            if (seen.insert(helper).second) parts.push_back(helper);
        }
        if (seen.insert(kernel->definition).second) parts.push_back(kernel->definition);
    }
    return join(parts, "\n");
}

KernelBuilder::KernelBuilder(Context context, Device device, std::string options, DiskCache disk)
    : context_(std::move(context)),
      device_(device),
      options_(std::move(options)),
      disk_(std::move(disk)),
      identity_(join(
          {Platform(device).text_info(CL_PLATFORM_VERSION), device.name(),
           device.text_info(CL_DEVICE_VERSION), device.text_info(CL_DRIVER_VERSION), options_, ""},
          "\n")) {}

KernelBuilder::Result KernelBuilder::build(const std::vector<KernelSource>& sources) const {
    Result result{.kernels = std::vector<Kernel>(sources.size())};
    std::map<std::string, Program> loaded;
    const auto load = [&](const std::string& key, const std::string& name) -> Kernel {
        const auto binary = disk_.load(key);
        if (!binary) return {};
        try {
            if (!loaded.contains(*binary)) {
                loaded.emplace(*binary, Program::from_binary(context_, device_, *binary, options_));
            }
            return {loaded.at(*binary), name};
        } catch (const Error&) {
            return {};  // The driver rejects the entry, so it is built and stored again.
        }
    };

    std::vector<const KernelSource*> missing;
    std::vector<std::string> missing_keys;
    for (std::size_t i = 0; i < sources.size(); ++i) {
        std::string key = digest(identity_ + program_source({&sources[i]}));
        result.kernels[i] = load(key, sources[i].name);
        if (result.kernels[i]) continue;
        missing.push_back(&sources[i]);
        missing_keys.push_back(std::move(key));
    }
    if (missing.empty()) return result;

    const Program program =
        Program::from_source(context_, device_, program_source(missing), options_);
    for (std::size_t i = 0; i < sources.size(); ++i) {
        if (!result.kernels[i]) result.kernels[i] = Kernel(program, sources[i].name);
    }
    result.compiled = missing.size();
    // Asking for the binary makes some drivers compile more.
    if (disk_.prepare()) disk_.store(missing_keys, program.binary());
    return result;
}

}  // namespace frit::cl
