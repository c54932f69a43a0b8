#include "codegen/tuning/store.hpp"

#include <iterator>
#include <sstream>

#include "cl/building/raw_program.hpp"
#include "cl/driver/disk_cache.hpp"
#include "codegen/tuning/space.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace frit::codegen {
namespace {

// After it, each line is like "float32 tile: 64 128 16 8 8".
constexpr std::string_view tuning_heading = "Frit's tuning, version 1\n";

std::string tuning_key(const cl::Device& device) {
    return digest(text("{}{}", tuning_heading, cl::compiler_identity(device)));
}

}  // namespace

Target tuned_target(const cl::Device& device) {
    Target target = Target::of(device);
    const cl::DiskCache cache(cl::DiskCache::default_folder());
    std::istringstream lines(cache.load(tuning_key(device)).value_or(""));
    for (std::string line; std::getline(lines, line);) {
        const std::size_t colon = line.find(':');
        const std::optional<Setting> setting = setting_named(line.substr(0, colon));
        if (!setting) continue;
        std::istringstream numbers(line.substr(colon + 1));
        SettingValue value(std::istream_iterator<int>(numbers), {});
        if (is_possible(*setting, value, target)) target.tuning[*setting] = std::move(value);
    }
    return target;
}

void store_tuning(const cl::Device& device, const Tuning& tuning) {
    std::string entry(tuning_heading);
    for (const auto& [setting, value] : tuning) {
        entry += text("{}:", name_of(setting));
        for (const int number : value) entry += text(" {}", number);
        entry += '\n';
    }
    const std::filesystem::path folder = cl::DiskCache::default_folder();
    const cl::DiskCache cache(folder);
    cache.store({tuning_key(device)}, entry);
    if (cache.load(tuning_key(device)) == entry) return;
    throw Error(
        text("the tuning cannot be kept in \"{}\"; set FRIT_CACHE_DIR to a folder of your own",
             folder.string()));
}

}  // namespace frit::codegen
