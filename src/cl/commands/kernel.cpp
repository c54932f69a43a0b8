#include "cl/building/program_core.hpp"
#include "cl/commands/binding.hpp"
#include "cl/driver/info.hpp"
#include "support/lock.hpp"
#include "support/text.hpp"

namespace frit::cl {
namespace {

using detail::Function;
using detail::KernelCore;

constexpr std::size_t most_idle_kernels = 8;

Info kernel_info(cl_kernel kernel, cl_kernel_info name) {
    return ask("clGetKernelInfo", api(kernel).clGetKernelInfo, kernel, name);
}

RawKernel create_named(const Program& program, const std::string& name) {
    try {
        return create_kernel(program.core().handle.get(), name);
    } catch (const Error& error) {
        if (error.status() == CL_INVALID_PROGRAM_EXECUTABLE) {
            throw Error(error.status(), error.routine(),
                        text("build the program before asking for {}()", name));
        }
        if (error.status() != CL_INVALID_KERNEL_NAME) throw;
        throw Error(error.status(), error.routine(),
                    text("the program has no kernel {}(), only: {}", name,
                         join(program.kernel_names(), ", ")));
    }
}

std::shared_ptr<KernelCore> new_core(const Program& program, std::string_view name) {
    const EngineLock lock;
    auto owner = detail::idle_core(program);
    auto& functions = owner->built.functions;
    auto known = functions.find(name);
    RawKernel handle;
    const bool recycled = known != functions.end() && !known->second->idle.empty();
    if (!recycled) {
        handle = create_named(program, std::string(name));
    } else {
        handle = std::move(known->second->idle.back());
        known->second->idle.pop_back();
    }
    if (known == functions.end()) {
        auto function = std::make_shared<Function>(Function{Signature::of(handle.get())});
        known = functions.emplace(name, std::move(function)).first;
    }
    auto core = std::make_shared<KernelCore>(std::move(owner), known->second, std::move(handle));
    core->recycled = recycled;
    return core;
}

}  // namespace

void* detail::raw_of(const KernelCore& core) { return core.handle.get(); }

std::size_t detail::hash_of(const KernelCore& core) {
    return hash_of(*core.program) ^ std::hash<std::string>()(core.function->signature.name);
}

KernelCore::KernelCore(std::shared_ptr<ProgramCore> owner, std::shared_ptr<Function> called,
                       RawKernel made)
    : program(std::move(owner)),
      function(std::move(called)),
      handle(std::move(made)),
      bound(function->signature.parameters.size()) {}

// The handle is kept for reuse. Its old arguments are harmless, since the next user must set every
// one, unless they were shared virtual memory (`Quirk::keeps_svm_arguments`).
KernelCore::~KernelCore() {
    const EngineLock lock;
    if (!exposed && !had_svm && !program->exposed && function->idle.size() < most_idle_kernels) {
        function->idle.push_back(std::move(handle));
    }
}

Kernel::Kernel(const Program& program, std::string_view name) : Object(new_core(program, name)) {}

Kernel Kernel::adopt(cl_kernel raw, bool retain) {
    RawKernel handle(raw, retain);
    const Program program = Program::adopt(kernel_info(raw, CL_KERNEL_PROGRAM).as<cl_program>());
    auto core = std::make_shared<KernelCore>(
        program.share_core(), std::make_shared<Function>(Function{Signature::of(raw)}),
        std::move(handle));
    core->exposed = true;
    return Kernel(std::move(core));
}

Kernel Kernel::clone() const {
    const EngineLock lock;
    const KernelCore& own = core();
    cl_kernel raw = own.handle.get();
    RawKernel handle;
    if (own.exposed) {  // only the driver knows all its arguments
        const auto entry = FRIT_CL_SINCE(210, own.program->context->version, raw, clCloneKernel);
        handle = RawKernel(create("clCloneKernel", entry, raw));
    } else {
        handle = create_kernel(own.program->handle.get(), name());
    }
    Kernel copy(std::make_shared<KernelCore>(own.program, own.function, std::move(handle)));
    copy.core().declared = own.declared;
    copy.core().exposed = own.exposed;
    copy.core().bound = own.bound;
    apply_bound(copy.core());
    return copy;
}

void Kernel::forget_earlier_holder() const {
    const EngineLock lock;
    if (core().recycled) replace(clone().share_core());
}

// See `Quirk::keeps_svm_arguments`.
void Kernel::forget_svm(cl_uint first, std::span<const Argument> next) const {
    KernelCore& own = core();
    if (!own.had_svm || own.exposed) return;
    bool changes = false;
    for (std::size_t i = 0; i < next.size() && first + i < own.bound.size(); ++i) {
        std::optional<Argument::Value>& bound = own.bound[first + i];
        if (!bound || !std::holds_alternative<Svm>(*bound)) continue;
        const auto* shared = std::get_if<Svm>(&next[i].value);
        if (shared && (shared->released() || shared->get())) continue;
        bound.reset();
        changes = true;
    }
    if (changes) replace(clone().share_core());
}

cl_kernel Kernel::get() const {
    const EngineLock lock;
    forget_earlier_holder();
    core().exposed = true;
    return Object::get();
}

const std::string& Kernel::name() const { return core().function->signature.name; }

Program Kernel::program() const { return Program(core().program); }

Context Kernel::context() const { return Context(core().program->context); }

Info Kernel::info(cl_kernel_info name) const {
    if (name == CL_KERNEL_ATTRIBUTES) return text_answer(core().function->signature.attributes);
    return kernel_info(Object::get(), name);
}

// This answers from the signature, since the driver knows none of it for a program from the cache.
Info Kernel::argument_info(cl_uint index, cl_kernel_arg_info name) const {
    const std::vector<Parameter>& parameters = core().function->signature.parameters;
    if (index < parameters.size() && parameters[index].kind != Parameter::Kind::unknown) {
        const Parameter& known = parameters[index];
        if (name == CL_KERNEL_ARG_NAME) return text_answer(known.name);
        if (name == CL_KERNEL_ARG_TYPE_NAME) return text_answer(known.type_name);
        if (name == CL_KERNEL_ARG_ADDRESS_QUALIFIER) return Info::of(known.address);
        if (name == CL_KERNEL_ARG_ACCESS_QUALIFIER) return Info::of(known.access);
        if (name == CL_KERNEL_ARG_TYPE_QUALIFIER) return Info::of(known.qualifiers);
    }
    cl_kernel raw = Object::get();
    return ask("clGetKernelArgInfo", api(raw).clGetKernelArgInfo, raw, index, name);
}

Info Kernel::work_group_info(const Device& device, cl_kernel_work_group_info name) const {
    if (name == CL_KERNEL_LOCAL_MEM_SIZE) forget_earlier_holder();
    return cl::work_group_info(Object::get(), device, name);
}

Info Kernel::sub_group_info(const Device& device, cl_uint name, const Sizes& input) const {
    cl_kernel raw = Object::get();
    const auto entry =
        FRIT_CL_SINCE(210, core().program->context->version, raw, clGetKernelSubGroupInfo);
    // The room for the answer tells the driver how many axes are wanted.
    const std::size_t count = name == CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT ? 3 : 1;
    std::string answer(count * sizeof(std::size_t), '\0');
    check(entry(raw, device.get(), name, input.size() * sizeof(std::size_t),
                input.empty() ? nullptr : input.begin(), answer.size(), answer.data(), nullptr),
          "clGetKernelSubGroupInfo");
    return Info(std::move(answer));
}

}  // namespace frit::cl
