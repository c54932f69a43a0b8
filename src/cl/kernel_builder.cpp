#include "cl/kernel_builder.hpp"

#include <map>
#include <set>
#include <utility>

#include "cl/hopper.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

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
      device_(std::move(device)),
      options_(std::move(options)),
      disk_(std::move(disk)),
      identity_(compiler_identity(device_) + options_ + "\n") {}

RawProgram KernelBuilder::built(RawProgram program) const {
    const cl_int status = build_program(program.get(), {&device_, 1}, options_);
    if (status == CL_SUCCESS) return program;
    std::string log;
    try {
        log = build_info(program.get(), device_, CL_PROGRAM_BUILD_LOG).text();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the build's own status says why
    }
    throw Error(status, "clBuildProgram", text("on {}\n{}", device_.name(), log));
}

KernelBuilder::Result KernelBuilder::build(const std::vector<KernelSource>& sources) const {
    Result result{.kernels = std::vector<GeneratedKernel>(sources.size())};
    std::map<std::string, RawProgram> loaded;
    const auto from_binary = [&](const std::string& binary) {
        return built(program_from_binaries(context_.get(), {&device_, 1}, {&binary, 1}));
    };
    const auto load = [&](const std::string& key, const std::string& name) -> GeneratedKernel {
        const auto binary = disk_.load(key);
        if (!binary) return {};
        try {
            if (!loaded.contains(*binary)) loaded.emplace(*binary, from_binary(*binary));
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

    const std::string source = program_source(missing);
    RawProgram program = built(program_from_source(context_.get(), source));
    if (has_hopper_comments(source)) {
        const std::string binary = binaries_of(program.get()).at(0);
        if (has_hopper_comments(binary)) program = from_binary(for_hopper(binary));
    }
    for (std::size_t i = 0; i < sources.size(); ++i) {
        if (!result.kernels[i]) result.kernels[i] = GeneratedKernel(program, sources[i].name);
    }
    result.compiled = missing.size();
    // Asking for the binary makes some drivers compile more.
    try {
        if (disk_.prepare()) disk_.store(missing_keys, binaries_of(program.get()).at(0));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): that only costs the next build time
    }
    return result;
}

}  // namespace frit::cl
