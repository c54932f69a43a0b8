#include "runtime/kernel_builder.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <iterator>
#include <map>
#include <numeric>
#include <set>
#include <sstream>
#include <utility>

#include "cl/building/builtins.hpp"
#include "cl/building/hopper.hpp"
#include "cl/driver/pocl_cache.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace frit::cl {
namespace {

// Asking PoCL for a binary makes it compile each kernel a second time. So on PoCL a cache entry
// starts as the program's source, which PoCL finds in its own cache in 10 ms. The entry's first
// line lists its keys.
constexpr std::string_view source_mark = "// Frit's kernels ";
constexpr std::size_t loads_that_pay_for_a_kernel = 12;
constexpr std::string_view declarations_mark = "\n// Built-in functions\n";

// This stays true unless a build shows that this version of PoCL needs its own header.
std::atomic<bool> declares_builtins = true;

}  // namespace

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

KernelBuilder::KernelBuilder(Context context, Device device, std::string options, DiskCache disk,
                             std::size_t threads)
    : context_(std::move(context)),
      device_(std::move(device)),
      options_(std::move(options)),
      disk_(std::move(disk)),
      threads_(std::max<std::size_t>(threads, 1)),
      identity_(compiler_identity(device_) + options_ + "\n") {}

RawProgram KernelBuilder::built(RawProgram program, std::string_view more_options) const {
    const cl_int status =
        build_program(program.get(), {&device_, 1}, text("{} {}", options_, more_options));
    if (status == CL_SUCCESS) return program;
    std::string log;
    try {
        log = build_info(program.get(), device_, CL_PROGRAM_BUILD_LOG).text();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the build's own status says why
    }
    throw Error(status, "clBuildProgram", text("on {}\n{}", device_.name(), log));
}

RawProgram KernelBuilder::from_binary(const std::string& binary) const {
    return built(program_from_binaries(context_.get(), {&device_, 1}, {&binary, 1}));
}

RawProgram KernelBuilder::from_source(const std::string& source) const {
    const bool declares = source.find(declarations_mark) != std::string::npos;
    return built(program_from_source(context_.get(), source), declares ? without_builtins : "");
}

RawProgram KernelBuilder::from_entry(const std::string& entry) const {
    if (!entry.starts_with(source_mark)) return from_binary(entry);
    RawProgram program = from_source(entry);
    std::istringstream heading(
        entry.substr(source_mark.size(), entry.find('\n') - source_mark.size()));
    const std::vector<std::string> keys(std::istream_iterator<std::string>(heading), {});
    const std::string count_key = digest(entry);
    const std::string loads = disk_.load(count_key).value_or("") + "+";
    if (loads.size() < loads_that_pay_for_a_kernel * keys.size()) {
        disk_.store({count_key}, loads);
    } else {
        disk_.store(keys, binaries_of(program.get()).at(0));
    }
    return program;
}

RawProgram KernelBuilder::build_for_binary(const std::string& source) const {
    RawProgram program = from_source(source);
    if (!has_hopper_comments(source)) return program;
    const std::string binary = binaries_of(program.get()).at(0);
    return has_hopper_comments(binary) ? from_binary(for_hopper(binary)) : program;
}

RawProgram KernelBuilder::build_for_pocl(const Missing& missing, std::string& entry) const {
    const auto& [kernels, keys] = missing;
    const std::string heading = text("{}{}", source_mark, join(keys, " "));
    const std::string source = program_source(kernels);
    const bool declares =
        declares_builtins && std::ranges::all_of(kernels, &KernelSource::is_frits_own);
    if (declares) {
        try {
            entry = text("{}{}{}{}", heading, declarations_mark, declare_builtins(source), source);
            return from_source(entry);
        } catch (const Error& error) {
            if (error.status() != CL_BUILD_PROGRAM_FAILURE) throw;
        }
    }
    entry = text("{}\n{}", heading, source);
    RawProgram program = from_source(entry);
    if (declares) declares_builtins = false;  // only the declarations can have been at fault
    return program;
}

RawProgram KernelBuilder::build_and_store(const Missing& missing) const {
    std::string entry;
    RawProgram program = caches_builds(device_) ? build_for_pocl(missing, entry)
                                                : build_for_binary(program_source(missing.kernels));
    try {
        if (disk_.prepare())
            disk_.store(missing.keys, entry.empty() ? binaries_of(program.get()).at(0) : entry);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): that only costs the next build time
    }
    return program;
}

// Deals the kernels out to programs in turn. With several threads the longest sources come first,
// which balances the builds.
std::vector<KernelBuilder::Missing> KernelBuilder::share_out(const Missing& missing) const {
    std::vector<std::size_t> order(missing.kernels.size());
    std::iota(order.begin(), order.end(), 0);
    if (threads_ > 1) {
        std::ranges::sort(order, std::greater(), [&](std::size_t i) {
            return std::pair(missing.kernels[i]->definition.size(), order.size() - i);
        });
    }
    std::vector<Missing> programs;
    std::map<std::string, std::size_t> places;
    std::size_t turn = 0;
    for (const std::size_t i : order) {
        const KernelSource& kernel = *missing.kernels[i];
        // A program for Hopper is compiled twice, so the other kernels stay out of it.
        const bool is_for_hopper =
            !caches_builds(device_) && has_hopper_comments(kernel.definition);
        const std::string company = kernel.needs_own_program
                                        ? join(kernel.helpers, "")
                                        : text("{} {}", turn++ % threads_, is_for_hopper);
        const auto [place, is_new] = places.try_emplace(company, programs.size());
        if (is_new) programs.emplace_back();
        programs[place->second].kernels.push_back(&kernel);
        programs[place->second].keys.push_back(missing.keys[i]);
    }
    return programs;
}

std::vector<RawProgram> KernelBuilder::build_all(const std::vector<Missing>& programs) const {
    std::vector<RawProgram> results(programs.size());
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
        for (std::size_t i = 0; (i = next++) < programs.size();)
            results[i] = build_and_store(programs[i]);
    };
    std::vector<std::future<void>> helpers;  // each waits for its thread when it is destroyed
    while (helpers.size() + 1 < std::min(threads_, programs.size()))
        helpers.push_back(std::async(std::launch::async, work));
    work();
    for (std::future<void>& helper : helpers) helper.get();
    return results;
}

KernelBuilder::Result KernelBuilder::build(const std::vector<KernelSource>& sources) const {
    Result result{.kernels = std::vector<GeneratedKernel>(sources.size())};
    std::map<std::string, RawProgram> loaded;
    const auto load = [&](const std::string& key, const std::string& name) -> GeneratedKernel {
        const auto entry = disk_.load(key);
        if (!entry) return {};
        try {
            if (!loaded.contains(*entry)) loaded.emplace(*entry, from_entry(*entry));
            return {loaded.at(*entry), name};
        } catch (const Error&) {
            return {};  // The driver rejects the entry, so it is built and stored again.
        }
    };

    Missing missing;
    for (std::size_t i = 0; i < sources.size(); ++i) {
        std::string key = digest(identity_ + program_source({&sources[i]}));
        result.kernels[i] = load(key, sources[i].name);
        if (result.kernels[i]) continue;
        missing.kernels.push_back(&sources[i]);
        missing.keys.push_back(std::move(key));
    }
    const std::vector<Missing> programs = share_out(missing);
    const std::vector<RawProgram> built = build_all(programs);
    for (std::size_t i = 0; i < programs.size(); ++i) {
        for (const KernelSource* kernel : programs[i].kernels)
            result.kernels[kernel - sources.data()] = GeneratedKernel(built[i], kernel->name);
    }
    result.compiled = missing.kernels.size();
    result.programs = programs.size();
    return result;
}

}  // namespace frit::cl
