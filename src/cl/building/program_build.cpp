#include <algorithm>

#include "cl/building/options.hpp"
#include "cl/building/program_cache.hpp"
#include "cl/building/signature_gaps.hpp"
#include "cl/driver/error.hpp"
#include "cl/driver/quirks.hpp"
#include "cl/objects/observer.hpp"
#include "ctext/lines.hpp"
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
        const auto needs_parameters = [](const Device& device) {
            return Quirks::of(device).has(Quirk::fails_signatures_without_parameters);
        };
        if (std::ranges::any_of(all_devices, needs_parameters))
            stand_in_ = with_unused_parameters(*source_);
        asks_for_signatures_ = !stand_in_;
    }

    const std::vector<Device>& devices() const { return devices_; }
    Headers& headers() { return headers_; }
    bool may_be_cached() const { return headers_.complete && !options_.reach_other_files(); }
    bool headers_are_unchanged() const {
        return digest_of(find_headers(*source_, options_.include_folders())) == digest_of(headers_);
    }

    std::string driver_options(bool may_ask_for_signatures = true) {
        std::string all = options_.for_driver();
        if (may_ask_for_signatures && asks_for_signatures_) all += " -cl-kernel-arg-info";
        // See `Quirk::caches_without_headers`.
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

    /// Builds the program and completes its signatures. Returns the driver's status.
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
        if (status == CL_SUCCESS && source_ && !is_spirv(*source_))
            fill_signature_gaps(program, headers_, devices_, driver_options(false));
        return status;
    }

    void check(cl_int status, const char* routine, const Built& built) const {
        if (status == CL_SUCCESS) return;
        std::string report = given_.empty() ? "" : text("with the options {}, ", given_);
        for (const auto& [device, log] : built.logs) {
            report += text("on {}:\n\n{}", Device(device).name(),
                           with_source_lines(ctext::clean_source(trim(log)), headers_.files,
                                             source_.value_or("")));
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
    /// The source from which the signatures come, if the real one would meet
    /// `Quirk::fails_signatures_without_parameters`.
    std::optional<std::string> stand_in_;
    bool asks_for_signatures_ = false;
};

std::string cache_folder(const BuildOptions& how, const detail::ContextCore& context) {
    if (how.cache_folder) return *how.cache_folder;
    return context.cache_folder.empty() ? DiskCache::default_folder().string()
                                        : context.cache_folder;
}

/// The core that a new build of `old` fills in. A program from the cache always gets a new handle,
/// since the driver has only its binary.
std::shared_ptr<ProgramCore> unbuilt(const ProgramCore& old, bool afresh) {
    auto next = std::make_shared<ProgramCore>(ProgramCore{
        old.context, old.handle, old.source, {}, old.exposed, old.is_binary, old.given_out});
    if (old.source && (afresh || old.is_binary)) {
        next->handle = program_from_source(old.context->raw(), *old.source);
        next->is_binary = false;
        if (old.exposed) next->given_out = old.handle;
    }
    return next;
}

/// A call of `Program::build`, which may go on after its caller has been interrupted.
struct Build {
    Build(BuildOptions given, std::shared_ptr<ProgramCore> program,
          const std::vector<Device>& devices)
        : how(std::move(given)), old(std::move(program)), job(how, devices, old->source) {}

    void run_afresh() {
        std::optional<ProgramCache> cache;
        if (job.may_be_cached()) {
            cache.emplace(*old, how.options, job.headers(), cache_folder(how, *old->context));
            next = cache->load(job.driver_options());
        }
        if (next) {
            next->built.options = how.options;
            return;
        }
        next = unbuilt(*old, true);
        run();
        if (compiled && cache && job.headers_are_unchanged()) compiled = cache->store(*next);
    }

    /// Builds `next`, which the caller has set, without the cache.
    void run_in_place() {
        const std::vector<Device>& all = old->context->devices;
        // The other devices keep the build that the cache gave them.
        if (old->is_binary && old->source && job.devices() != all) {
            Job({.options = old->built.options}, all, old->source).build(*next);
        }
        run();
    }

    void run() {
        status = job.build(*next);
        compiled = status == CL_SUCCESS && old->source;
        if (!compiled) return;
        kernels = program_info(next->handle.get(), CL_PROGRAM_NUM_KERNELS).as<std::size_t>();
    }

    BuildOptions how;
    std::shared_ptr<ProgramCore> old;
    Job job;
    std::shared_ptr<ProgramCore> next;
    cl_int status = CL_SUCCESS;
    bool compiled = false;
    std::size_t kernels = 0;
};

/// A call of `Program::compile` or `Program::link`, which may also outlast an interrupt.
struct CompileOrLink {
    CompileOrLink(const BuildOptions& how, const std::vector<Device>& devices,
                  std::optional<std::string> source)
        : job(how, devices, std::move(source)) {}

    void add_input(const RawProgram& input) { inputs.push_back(kept.emplace_back(input).get()); }

    void compile(ProgramCore& program) {
        std::vector<const char*> texts(names.size());
        std::ranges::transform(names, texts.begin(), &std::string::c_str);
        cl_program raw = program.handle.get();
        status = FRIT_CL_SINCE(120, program.context->version, raw, clCompileProgram)(
            raw, job.devices().size(), ids_of(job.devices()).data(), job.driver_options().c_str(),
            inputs.size(), inputs.empty() ? nullptr : inputs.data(),
            inputs.empty() ? nullptr : texts.data(), nullptr, nullptr);
        program.built = job.outcome(raw);
    }

    void link(ProgramCore& linked) {
        cl_context raw = linked.context->raw();
        linked.handle = RawProgram(FRIT_CL_SINCE(120, linked.context->version, raw, clLinkProgram)(
            raw, job.devices().size(), ids_of(job.devices()).data(), job.driver_options().c_str(),
            inputs.size(), inputs.data(), nullptr, nullptr, &status));
        if (linked.handle) linked.built = job.outcome(linked.handle.get());
    }

    Job job;
    std::vector<RawProgram> kept;
    std::vector<cl_program> inputs;  ///< the headers or the parts
    std::vector<std::string> names;  ///< of the headers
    cl_int status = CL_SUCCESS;
};

bool is_built(const ProgramCore& program, const std::vector<Device>& devices) {
    return std::ranges::all_of(devices, [&](const Device& device) {
        const auto ask = [&](cl_program_build_info name) {
            return build_info(program.handle.get(), device, name);
        };
        if (ask(CL_PROGRAM_BUILD_STATUS).as<cl_build_status>() != CL_BUILD_SUCCESS) return false;
        return !Quirks::of(device).has(Quirk::reports_unbuilt_binary_as_built) ||
               !ask(CL_PROGRAM_BUILD_LOG).text().empty();
    });
}

}  // namespace

Program Program::build(const BuildOptions& how) const {
    const Activity activity("build");
    const EngineLock lock;
    const std::vector<Device> all = devices();
    const std::shared_ptr<ProgramCore> old = detail::idle_core(*this);
    const auto build = std::make_shared<Build>(how, old, all);
    // See `Quirk::aborts_on_rebuilt_binary`.
    if (old->is_binary && !old->source && is_built(*old, build->job.devices())) return *this;
    // A build for some devices adds to those for others, so it keeps the driver's program.
    if (old->source && !old->exposed && build->job.devices() == old->context->devices) {
        interruptibly([build] { build->run_afresh(); });
        if (!released()) replace(build->next);
    } else {
        for (const auto& [name, function] : old->built.functions) function->idle.clear();
        build->next = unbuilt(*old, false);
        replace(build->next);
        detail::run_compiler(*build->next, [build] { build->run_in_place(); });
    }
    build->job.check(build->status, "clBuildProgram", build->next->built);
    if (build->compiled) {
        ++counters().programs_built;
        counters().kernels_compiled += build->kernels;
    }
    return *this;
}

Program Program::compile(const BuildOptions& how,
                         const std::vector<std::pair<std::string, Program>>& headers) const {
    const Activity activity("build");
    const EngineLock lock;
    const auto call = std::make_shared<CompileOrLink>(how, devices(), core().source);
    for (const auto& [name, header] : headers) {
        core().context->require(*header.core().context, "clCompileProgram", "header");
        call->add_input(header.core().handle);
        call->names.push_back(name);
        call->job.headers().files.push_back({name, header.core().source.value_or("")});
    }
    const std::shared_ptr<ProgramCore> old = detail::idle_core(*this);
    const auto next = unbuilt(*old, !old->exposed && !old->built.logs.empty());
    replace(next);
    detail::run_compiler(*next, [call, next] { call->compile(*next); });
    call->job.check(call->status, "clCompileProgram", next->built);
    return *this;
}

Program Program::link(const Context& context, const std::vector<Program>& parts,
                      const BuildOptions& how) {
    const Activity activity("build");
    const EngineLock lock;
    const auto linked = std::make_shared<ProgramCore>(ProgramCore{context.share_core()});
    const auto call = std::make_shared<CompileOrLink>(how, context.devices(), std::nullopt);
    for (const Program& part : parts) {
        linked->context->require(*part.core().context, "clLinkProgram", "program");
        call->add_input(detail::idle_core(part)->handle);
    }
    interruptibly([call, linked] { call->link(*linked); });
    call->job.check(call->status, "clLinkProgram", linked->built);
    return Program(linked);
}

}  // namespace frit::cl
