#include "cupy/raw_module.hpp"

#include <algorithm>

#include "array/function.hpp"
#include "array/record.hpp"
#include "array/views.hpp"
#include "cl/building/program_core.hpp"
#include "cl/commands/argument_check.hpp"
#include "cl/objects/lender.hpp"
#include "cuda/language/vocabulary.hpp"
#include "cuda/language/warps.hpp"
#include "cuda/translator.hpp"
#include "cupy/options.hpp"
#include "engine/registry.hpp"
#include "interop/lending.hpp"
#include "support/lock.hpp"
#include "support/text.hpp"

namespace frit::cupy {
namespace {

using graph::Layout;
using ParameterKind = cl::Parameter::Kind;

constexpr std::size_t least_shared_bytes = 16;

bool is_offset(const cl::Parameter& parameter) {
    return parameter.name.starts_with(cuda::offset_prefix);
}

bool is_flag(const cl::Parameter& parameter) { return parameter.name == cuda::failure_pointer; }

bool is_given(const cl::Parameter& parameter) {
    return parameter.kind != ParameterKind::local && !is_offset(parameter) && !is_flag(parameter);
}

// A pointer to bytes takes any array, and a complex array counts as its real parts.
bool suits(DType dtype, const cl::Parameter& pointer) {
    if (!pointer.type || graph::size_of(pointer.type->element) == 1) return true;
    if (dtype == DType::float16 && pointer.may_hold_halves()) return true;
    return cl::same_elements(graph::part_of(dtype), pointer.type->element);
}

cl::Range range_of(const RawModule::Launch& how) {
    cl::Range range;
    for (std::size_t axis = 0; axis < how.grid.size(); ++axis) {
        range.global.push_back(how.grid[axis] * how.block[axis]);
        range.local.push_back(how.block[axis]);
    }
    return range;
}

/// The arguments of one launch. Hold the engine lock.
class Binding {
public:
    Binding(array::Engine& engine, const cl::Signature& signature, bool has_offsets)
        : access_(engine), signature_(signature), has_offsets_(has_offsets) {}

    void take(std::span<const RawModule::Argument> given, std::size_t shared_bytes);
    /// Do not release the lock between this call and the launch.
    std::span<const cl::Argument> arguments();
    void finish(const array::Function& function) const;

private:
    struct Pointer {
        std::size_t index;
        const NDArray* array;
        bool writes;
        std::optional<NDArray> memory;  ///< a view of the cell that the kernel gets
    };

    void take_array(const NDArray& array);
    NDArray memory_for(const Pointer& pointer);
    [[noreturn]] void refuse(std::size_t index, const std::string& what) const {
        throw TypeError(text("{} got {}", cl::name_argument(signature_, index), what));
    }

    Access access_;
    const cl::Signature& signature_;
    bool has_offsets_;
    std::vector<cl::Argument> arguments_;
    std::vector<Pointer> pointers_;
};

void Binding::take_array(const NDArray& array) {
    const std::size_t index = arguments_.size();
    const cl::Parameter& parameter = signature_.parameters[index];
    if (parameter.kind == ParameterKind::value) {
        const auto number = array::loanable(array).lender->number();
        if (!number) refuse(index, "an array; pass a number");
        arguments_.emplace_back(*number);
        return;
    }
    if (!suits(array.dtype(), parameter)) {
        refuse(index, text("an array of {}; convert it with astype, or reinterpret it with view",
                           graph::name_of(array.dtype())));
    }
    if (array.inherits_order() && !array.layout().is_contiguous()) {
        refuse(index,
               "a result that kept the order of a transposed operand, where CuPy's may be in C "
               "order; pass cupy.ascontiguousarray of it, or copy(order='F') for Fortran's");
    }
    if (!parameter.is_const() && !array.is_writeable()) {
        refuse(index,
               "a scalar or a read-only array, which the kernel may write to; declare the pointer "
               "const and do not cast that away, or pass cupy.array of it");
    }
    pointers_.push_back({index, &array, parameter.may_write() && array.is_writeable()});
    arguments_.emplace_back(nullptr);
}

// The kernel may follow the array's strides, so it gets the memory with its present layout.
NDArray Binding::memory_for(const Pointer& pointer) {
    const NDArray& array = *pointer.array;
    const Layout& layout = array.layout();
    if (array.size() == 0) return array;
    if (!has_offsets_ && layout.offset != 0) {
        if (layout.lowest() < layout.offset) refuse(pointer.index, "a reversed view; pass a copy");
        const NDArray run =
            array.view({{layout.highest() - layout.offset + 1}, {1}, layout.offset});
        return pointer.writes ? access_.stage(run, run.dtype())
                              : access_.read(array::record_private_copy(run));
    }
    const bool is_written = std::ranges::any_of(pointers_, [&](const Pointer& other) {
        return other.writes && other.array->cell() == array.cell();
    });
    if (!is_written) return access_.read(array.view(Layout::dense({array::storage_size(array)})));
    access_.write(array);
    return array;
}

void Binding::take(std::span<const RawModule::Argument> given, std::size_t shared_bytes) {
    const std::vector<cl::Parameter>& parameters = signature_.parameters;
    if (const auto wanted = std::ranges::count_if(parameters, is_given);
        wanted != std::ssize(given)) {
        throw TypeError(
            text("{}() takes {} arguments and got {}", signature_.name, wanted, given.size()));
    }
    arguments_.reserve(parameters.size());
    auto next = given.begin();
    for (const cl::Parameter& parameter : parameters) {
        if (parameter.kind == ParameterKind::local) {
            arguments_.emplace_back(cl::LocalMemory{std::max(shared_bytes, least_shared_bytes)});
        } else if (is_offset(parameter)) {
            arguments_.emplace_back(0);
        } else if (is_flag(parameter)) {
            access_.add_failure_flag();
            arguments_.emplace_back(nullptr);
        } else if (const auto* array = std::get_if<const NDArray*>(&*next++)) {
            take_array(**array);
        } else {
            arguments_.push_back(std::get<cl::Argument>(next[-1]));
        }
    }
    for (Pointer& pointer : pointers_) pointer.memory = memory_for(pointer);
}

std::span<const cl::Argument> Binding::arguments() {
    access_.prepare();
    const std::vector<cl::Parameter>& parameters = signature_.parameters;
    const auto offsets = std::ranges::find_if(parameters, is_offset) - parameters.begin();
    for (const Pointer& pointer : pointers_) {
        arguments_[pointer.index] = Access::memory_of(*pointer.memory);
        if (!has_offsets_ || pointer.array->size() == 0) continue;
        const auto earlier = std::ranges::count(std::span(parameters).first(pointer.index),
                                                ParameterKind::pointer, &cl::Parameter::kind);
        arguments_.at(offsets + earlier) =
            pointer.array->layout().offset * graph::size_of(pointer.array->dtype());
    }
    if (const NDArray* flag = access_.failure_flag()) arguments_.back() = Access::memory_of(*flag);
    return arguments_;
}

void Binding::finish(const array::Function& function) const {
    access_.finish();
    for (const Pointer& pointer : pointers_) {
        if (pointer.writes) function.refuses(*pointer.array);
    }
    access_.check_assertions(signature_.name);
}

}  // namespace

RawModule::RawModule(std::string code, std::vector<std::string> options)
    : code_(std::move(code)),
      is_cuda_(cuda::is_cuda(code_)),
      block_limit_(is_cuda_ && cuda::may_exchange_in_warps(code_) ? cuda::largest_block_with_warps
                                                                  : SIZE_MAX),
      options_(std::move(options)) {}

RawModule::Built& RawModule::built_for(array::Engine& engine, const std::string& instance) {
    const std::pair key(&engine, instance);
    if (const auto known = built_.find(key); known != built_.end()) return known->second;
    const cl::Device& device = engine.runtime().device();
    const std::string code = instance.empty() ? code_ : text("{}\ntemplate {};", code_, instance);
    const cl::Program program(
        engine.runtime().context(),
        pragmas_for(options_) +
            (is_cuda_ ? cuda::Translator("code", code, options_).finish() : code));
    program.build({"-w " + build_options(options_, device, is_cuda_), {device}});
    return built_.try_emplace(key, Built{program}).first->second;
}

const cl::Kernel& RawModule::kernel_for(array::Engine& engine, const std::string& name) {
    const std::size_t angle = is_cuda_ ? name.find('<') : std::string::npos;
    Built& built = built_for(engine, angle == std::string::npos ? "" : name);
    if (const auto known = built.kernels.find(name); known != built.kernels.end()) {
        return known->second;
    }
    const std::string own =
        is_cuda_ ? cuda::free_name(std::string(trim(name.substr(0, angle)))) : name;
    const std::vector<std::string> all = built.program.kernel_names();
    if (std::ranges::count(all, own) == 0) {
        throw ValueError(text("the code has no kernel `{}`, only [{}]", name, join(all, ", ")));
    }
    return built.kernels.try_emplace(name, built.program, own).first->second;
}

void RawModule::compile() {
    const EngineLock lock;
    built_for(engine::current_engine(), "");
}

std::size_t RawModule::largest_block(const std::string& name) {
    const EngineLock lock;
    array::Engine& engine = engine::current_engine();
    return std::min(block_limit_,
                    kernel_for(engine, name)
                        .work_group_info(engine.runtime().device(), CL_KERNEL_WORK_GROUP_SIZE)
                        .as<std::size_t>());
}

void RawModule::launch(const std::string& name, const Launch& how,
                       std::span<const Argument> arguments) {
    const EngineLock lock;
    if (how.block[0] * how.block[1] * how.block[2] > block_limit_) {
        throw ValueError(
            text("{}: a block with shuffles or votes has at most {} threads", name, block_limit_));
    }
    std::vector<array::Input> arrays;
    for (const Argument& argument : arguments) {
        if (const auto* array = std::get_if<const NDArray*>(&argument))
            arrays.emplace_back(**array);
    }
    array::Engine& engine = engine_of(arrays);
    const cl::Kernel& kernel = kernel_for(engine, name);
    const array::Function function(name, arrays);
    Binding binding(engine, kernel.core().function->signature, is_cuda_);
    binding.take(arguments, how.shared_bytes);
    engine.runtime().launch(kernel, range_of(how), binding.arguments());
    engine.runtime().submit();
    binding.finish(function);
}

}  // namespace frit::cupy
