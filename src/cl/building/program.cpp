#include <algorithm>
#include <array>
#include <map>
#include <thread>

#include "cl/building/program_core.hpp"
#include "cl/building/source_text.hpp"
#include "cl/driver/info.hpp"
#include "ctext/lines.hpp"
#include "support/background.hpp"
#include "support/lock.hpp"
#include "support/text.hpp"

namespace frit::cl {
namespace {

using detail::ProgramCore;

std::shared_ptr<ProgramCore> new_core(const Context& context, RawProgram handle,
                                      std::optional<std::string> source = std::nullopt) {
    return std::make_shared<ProgramCore>(
        ProgramCore{context.share_core(), std::move(handle), std::move(source)});
}

std::shared_ptr<ProgramCore> from_text(const Context& context, std::string_view source) {
    if (is_spirv(source)) {
        const auto entry =
            FRIT_CL_SINCE(210, context.core().version, context.get(), clCreateProgramWithIL);
        const char* start = source.data();
        return new_core(context, RawProgram(create("clCreateProgramWithIL", entry, context.get(),
                                                   start, source.size())));
    }
    std::string clean = ctext::clean_source(source);
    RawProgram handle = program_from_source(context.get(), clean);
    return new_core(context, std::move(handle), std::move(clean));
}

bool is_from_binaries(const ProgramCore& program) {
    const auto lacks = [&](cl_program_info name) {
        return program_info(program.handle.get(), name).text().empty();
    };
    return lacks(CL_PROGRAM_SOURCE) && (program.context->version < 210 || lacks(CL_PROGRAM_IL));
}

/// The programs that were loaded from the cache, and whose handles have been given out. The driver
/// does not know their source, so `adopt` looks it up here.
std::map<cl_program, std::weak_ptr<ProgramCore>>& exposed_from_cache() {
    static auto& all = *new std::map<cl_program, std::weak_ptr<ProgramCore>>;
    std::erase_if(all, [](const auto& entry) { return entry.second.expired(); });
    return all;
}

// See `Quirk::logs_progress`.
bool is_chatter(std::string_view line) {
    const auto starts = [&](std::string_view part) { return line.starts_with(part); };
    const auto ends = [&](std::string_view part) { return line.ends_with(part); };
    return line.find("is a kernel, so overriding noinline") != std::string_view::npos ||
           (std::ranges::any_of(std::array{"Compilation ", "Linking ", "Device build "}, starts) &&
            (ends(" started") || ends(" done"))) ||
           std::ranges::any_of(std::array{"Options used by", "remark: ", "Kernel \"", "Done.",
                                          "Reload Program Binary"},
                               starts);
}

}  // namespace

void* detail::raw_of(const ProgramCore& core) { return core.handle.get(); }

// This hashes the context, because a build may replace the program's own handle.
std::size_t detail::hash_of(const ProgramCore& core) { return hash_of(*core.context); }

void detail::run_compiler(ProgramCore& program, std::function<void()> work) {
    auto mark = std::make_shared<char>();
    program.compiler = mark;
    interruptibly([mark = std::move(mark), work = std::move(work)]() mutable {
        const auto until_it_ends = std::move(mark);
        work();
    });
}

std::shared_ptr<ProgramCore> detail::idle_core(const Program& program) {
    while (!program.core().compiler.expired()) {
        throw_if_forked();  // the child lacks the compiler's thread
        blocking([] {
            std::this_thread::sleep_for(interrupt_period);
            throw_if_interrupted();
        });
    }
    return program.share_core();
}

Program::Program(const Context& context, std::string_view source)
    : Object(from_text(context, source)) {}

Program::Program(const Context& context, const std::vector<Device>& devices,
                 const std::vector<std::string>& binaries)
    : Object(new_core(context, program_from_binaries(context.get(), devices, binaries))) {
    core().is_binary = true;
}

Program Program::built_in(const Context& context, const std::vector<Device>& devices,
                          const std::string& names) {
    const auto entry = FRIT_CL_SINCE(120, context.core().version, context.get(),
                                     clCreateProgramWithBuiltInKernels);
    return Program(new_core(
        context, RawProgram(create("clCreateProgramWithBuiltInKernels", entry, context.get(),
                                   devices.size(), ids_of(devices).data(), names.c_str()))));
}

Program Program::adopt(cl_program raw, bool retain) {
    RawProgram handle(raw, retain);
    auto core = new_core(Context::adopt(program_info(raw, CL_PROGRAM_CONTEXT).as<cl_context>()),
                         std::move(handle));
    core->exposed = true;
    core->is_binary = is_from_binaries(*core);
    const EngineLock lock;
    const auto& known = exposed_from_cache();
    const auto found = known.find(raw);
    if (const auto first = found == known.end() ? nullptr : found->second.lock()) {
        core->source = first->source;
        core->built.options = first->built.options;
    }
    return Program(std::move(core));
}

cl_program Program::get() const {
    const EngineLock lock;
    const auto held = detail::idle_core(*this);
    if (!held->exposed && held->is_binary && held->source) {
        exposed_from_cache()[held->handle.get()] = held;
    }
    held->exposed = true;
    return Object::get();
}

void Program::set_specialization_constant(cl_uint id, const HostMemory& value) const {
    const EngineLock lock;
    cl_program raw = detail::idle_core(*this)->handle.get();
    const auto set =
        FRIT_CL_SINCE(220, core().context->version, raw, clSetProgramSpecializationConstant);
    check(set(raw, id, value.size, value.data), "clSetProgramSpecializationConstant");
}

Info Program::info(cl_program_info name) const {
    if (name == CL_PROGRAM_SOURCE && core().source) return text_answer(*core().source);
    if (name == CL_PROGRAM_BINARIES) {
        throw Error(CL_INVALID_VALUE, "clGetProgramInfo", "call binaries() for these");
    }
    const EngineLock lock;
    return program_info(detail::idle_core(*this)->handle.get(), name);
}

Info Program::build_info(const Device& device, cl_program_build_info name) const {
    const EngineLock lock;
    const detail::Built& built = detail::idle_core(*this)->built;
    if (const auto log = built.logs.find(device.get()); log != built.logs.end()) {
        if (name == CL_PROGRAM_BUILD_LOG) return text_answer(log->second);
        if (name == CL_PROGRAM_BUILD_OPTIONS) return text_answer(built.options);
    }
    return cl::build_info(Object::get(), device, name);
}

Context Program::context() const { return Context(core().context); }

std::vector<Device> Program::devices() const {
    const auto ids = info(CL_PROGRAM_DEVICES).list<cl_device_id>();
    return {ids.begin(), ids.end()};
}

// This can take as long as a build. See `Quirk::compiles_again_for_binary`.
std::vector<std::string> Program::binaries() const {
    const EngineLock lock;
    const auto held = detail::idle_core(*this);
    const auto all = std::make_shared<std::vector<std::string>>();
    detail::run_compiler(*held, [held, all] { *all = binaries_of(held->handle.get()); });
    return std::move(*all);
}

std::vector<std::string> Program::kernel_names() const {
    std::string listed = info(CL_PROGRAM_KERNEL_NAMES).text();
    std::replace(listed.begin(), listed.end(), ';', '\n');
    const std::vector<std::string_view> names = ctext::lines_of(listed);
    return {names.begin(), names.end()};
}

std::string Program::log() const {
    const EngineLock lock;
    std::vector<std::string> parts;
    for (const auto& [device, log] : detail::idle_core(*this)->built.logs) {
        std::string said;
        for (const std::string_view line : ctext::lines_of(log)) {
            if (!is_chatter(trim(line))) said.append(line) += '\n';
        }
        if (!trim(said).empty())
            parts.push_back(text("on {}:\n{}", Device(device).name(), trim(said)));
    }
    return join(parts, "\n");
}

}  // namespace frit::cl
