#include <algorithm>

#include "cl/error.hpp"
#include "cl/observer.hpp"
#include "cl/options.hpp"
#include "cl/program_cache.hpp"
#include "support/background.hpp"
#include "support/counters.hpp"
#include "support/lock.hpp"
#include "support/text.hpp"

namespace frit::cl {
namespace {

using detail::Built;
using detail::ProgramCore;

/// One run of the driver's compiler on a program. It needs no lock.
class Job {
public:
    Job(const BuildOptions& how, const std::vector<Device>& all_devices,
        std::optional<std::string> source)
        : given_(how.options),
          devices_(how.devices.empty() ? all_devices : how.devices),
          source_(std::move(source)),
          options_(how.options) {
        if (!source_) return;
        headers_ = find_headers(*source_, options_.include_folders());
        if (!headers_.complete && !header_folder().empty()) {
            options_.add_include_folder(header_folder());
            headers_ = find_headers(*source_, options_.include_folders());
        }
        stand_in_ = with_unused_parameters(*source_);
        asks_for_signatures_ = !stand_in_;
    }

    const std::vector<Device>& devices() const { return devices_; }
    Headers& headers() { return headers_; }
    bool may_be_cached() const { return headers_.complete && !options_.reach_other_files(); }
    bool headers_are_unchanged() const {
        return digest_of(find_headers(*source_, options_.include_folders())) == digest_of(headers_);
    }

    std::string driver_options() {
        std::string all = options_.for_driver();
        if (asks_for_signatures_) all += " -cl-kernel-arg-info";
        // Some drivers have a cache of their own that does not look into headers.
        if (!headers_.files.empty()) all += " -DFRIT_HEADERS_" + digest_of(headers_);
        return all;
    }

    Built outcome(cl_program program) const {
        Built built{given_};
        for (const Device& device : devices_) {
            std::string& log = built.logs[device.get()];
            try {
                log = options_.restore(build_info(program, device, CL_PROGRAM_BUILD_LOG).text());
            } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
                                      // The build's own status says why.
            }
        }
        return built;
    }

    /// Returns the status.
    cl_int build(ProgramCore& program) {
        cl_int status = build_program(program.handle.get(), devices_, driver_options());
        program.built = outcome(program.handle.get());
        const auto assembler_failed = [](const auto& log) {
            return log.second.find("ptxas fatal") != std::string::npos;
        };
        // A macro or a header may hide a kernel without parameters.
        if (status != CL_SUCCESS && std::ranges::any_of(program.built.logs, assembler_failed) &&
            std::exchange(asks_for_signatures_, false)) {
            return build(program);
        }
        if (status == CL_SUCCESS && stand_in_) learn_signatures(program);
        return status;
    }

    void check(cl_int status, const char* routine, const Built& built) const {
        if (status == CL_SUCCESS) return;
        std::string report = given_.empty() ? "" : text("with the options {}, ", given_);
        for (const auto& [device, log] : built.logs) {
            report += text(
                "on {}:\n\n{}", Device(device).name(),
                with_source_lines(clean_source(trim(log)), headers_.files, source_.value_or("")));
        }
        throw Error(status, routine, trim(report));
    }

private:
    void learn_signatures(ProgramCore& program) {
        const RawProgram other = program_from_source(program.context->raw(), *stand_in_);
        const std::string options = driver_options() + " -cl-kernel-arg-info";
        if (build_program(other.get(), devices_, options) != CL_SUCCESS) return;
        for (const RawKernel& kernel : all_kernels(other.get())) {
            auto function =
                std::make_shared<detail::Function>(detail::Function{Signature::of(kernel.get())});
            const std::vector<Parameter>& all = function->signature.parameters;
            if (all.size() == 1 && (all[0].name.empty() || all[0].name == unused_parameter))
                continue;
            program.built.functions[function->signature.name] = function;
        }
    }

    std::string given_;
    std::vector<Device> devices_;
    std::optional<std::string> source_;
    Options options_;
    Headers headers_;
    /// NVIDIA's compiler fails if it is asked for signatures and a kernel has no parameters. Then
    /// they come from this.
    std::optional<std::string> stand_in_;
    bool asks_for_signatures_ = false;
};

std::string cache_folder(const BuildOptions& how, const detail::ContextCore& context) {
    if (how.cache_folder) return *how.cache_folder;
    return context.cache_folder.empty() ? DiskCache::default_folder() : context.cache_folder;
}

/// A call of `Program::build`, which may go on after its caller has been interrupted.
struct Build {
    Build(BuildOptions given, std::shared_ptr<ProgramCore> program,
          const std::vector<Device>& devices)
        : how(std::move(given)), old(std::move(program)), job(how, devices, old->source) {}

    void run(bool afresh) {
        std::optional<ProgramCache> cache;
        if (afresh && job.may_be_cached()) {
            cache.emplace(*old, how.options, job.headers(), cache_folder(how, *old->context));
            next = cache->load(job.driver_options());
            if (next) return;
        }
        next = std::make_shared<ProgramCore>(ProgramCore{
            old->context,
            afresh ? program_from_source(old->context->raw(), *old->source) : old->handle,
            old->source});
        status = job.build(*next);
        compiled = status == CL_SUCCESS && old->source;
        if (compiled && cache && job.headers_are_unchanged()) compiled = cache->store(*next);
    }

    BuildOptions how;
    std::shared_ptr<ProgramCore> old;
    Job job;
    std::shared_ptr<ProgramCore> next;
    cl_int status = CL_SUCCESS;
    bool compiled = false;
};

void count_build(const Program& program) {
    ++counters().programs_built;
    counters().kernels_compiled += program.info(CL_PROGRAM_NUM_KERNELS).as<std::size_t>();
}

}  // namespace

Program Program::build(const BuildOptions& how) const {
    const Activity activity("build");
    const EngineLock lock;
    const std::shared_ptr<ProgramCore> old = share_core();
    const auto build = std::make_shared<Build>(how, old, devices());
    // A build for some devices adds to those for others, so it keeps the driver's program.
    const bool afresh =
        old->source && !old->exposed && build->job.devices() == old->context->devices;
    if (afresh) {
        interruptibly([build] { build->run(true); });
    } else {
        for (const auto& [name, function] : old->built.functions) function->idle.clear();
        blocking([&] { build->run(false); });
    }
    const std::shared_ptr<ProgramCore>& next = build->next;
    next->built.options = how.options;
    next->exposed = !afresh && old->exposed;
    if (!released()) replace(next);
    build->job.check(build->status, "clBuildProgram", next->built);
    if (build->compiled) count_build(*this);
    return *this;
}

Program Program::compile(const BuildOptions& how,
                         const std::vector<std::pair<std::string, Program>>& headers) const {
    const Activity activity("build");
    const EngineLock lock;
    const std::shared_ptr<ProgramCore> held = share_core();
    Job job(how, devices(), held->source);
    std::vector<RawProgram> kept;
    std::vector<cl_program> programs;
    std::vector<const char*> names;
    for (const auto& [name, header] : headers) {
        held->context->require(*header.core().context, "clCompileProgram", "header");
        programs.push_back(kept.emplace_back(header.core().handle).get());
        names.push_back(name.c_str());
        job.headers().files.push_back({name, header.core().source.value_or("")});
    }
    // A program that came from the cache has only a binary.
    const bool afresh = held->source && !held->exposed && !held->built.logs.empty();
    const auto next = std::make_shared<ProgramCore>(ProgramCore{
        held->context,
        afresh ? program_from_source(held->context->raw(), *held->source) : held->handle,
        held->source,
        {},
        held->exposed});
    cl_program raw = next->handle.get();
    cl_int status = CL_SUCCESS;
    blocking([&] {
        status = FRIT_CL_SINCE(120, held->context->version, raw, clCompileProgram)(
            raw, job.devices().size(), ids_of(job.devices()).data(), job.driver_options().c_str(),
            headers.size(), headers.empty() ? nullptr : programs.data(),
            headers.empty() ? nullptr : names.data(), nullptr, nullptr);
        next->built = job.outcome(raw);
    });
    if (!released()) replace(next);
    job.check(status, "clCompileProgram", next->built);
    return *this;
}

Program Program::link(const Context& context, const std::vector<Program>& parts,
                      const BuildOptions& how) {
    const Activity activity("build");
    auto linked = std::make_shared<ProgramCore>(ProgramCore{context.share_core()});
    Job job(how, context.devices(), std::nullopt);
    std::vector<RawProgram> kept;
    std::vector<cl_program> programs;
    for (const Program& part : parts) {
        linked->context->require(*part.core().context, "clLinkProgram", "program");
        programs.push_back(kept.emplace_back(part.core().handle).get());
    }
    cl_context raw = context.get();
    cl_int status = CL_SUCCESS;
    blocking([&] {
        linked->handle = RawProgram(FRIT_CL_SINCE(120, linked->context->version, raw,
                                                  clLinkProgram)(
            raw, job.devices().size(), ids_of(job.devices()).data(), job.driver_options().c_str(),
            programs.size(), programs.data(), nullptr, nullptr, &status));
        if (linked->handle) linked->built = job.outcome(linked->handle.get());
    });
    job.check(status, "clLinkProgram", linked->built);
    return Program(std::move(linked));
}

}  // namespace frit::cl
