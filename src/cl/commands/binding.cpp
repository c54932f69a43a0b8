#include "cl/commands/binding.hpp"

#include "cl/commands/argument_check.hpp"
#include "cl/commands/number_bytes.hpp"
#include "support/text.hpp"

namespace frit::cl {
namespace {

using detail::KernelCore;
using Form = detail::Number::Form;
using Value = Argument::Value;

cl_int give_to_driver(const KernelCore& kernel, cl_uint index, const Value& value) {
    cl_kernel raw = kernel.handle.get();
    const auto set = api(raw).clSetKernelArg;
    if (const auto* bytes = std::get_if<detail::Bytes>(&value)) {
        return set(raw, index, bytes->value.size(), bytes->value.data());
    }
    const void* handle = nullptr;
    if (const auto* memory = std::get_if<Memory>(&value)) {
        handle = memory->get();
    } else if (const auto* local = std::get_if<LocalMemory>(&value)) {
        return set(raw, index, local->size, nullptr);
    } else if (const auto* sampler = std::get_if<Sampler>(&value)) {
        handle = sampler->get();
    } else if (const auto* queue = std::get_if<Queue>(&value)) {
        handle = queue->get();
    } else if (const auto* shared = std::get_if<Svm>(&value); shared && shared->get()) {
        return FRIT_CL_SINCE(200, kernel.program->context->version, raw, clSetKernelArgSVMPointer)(
            raw, index, shared->get());
    }
    return set(raw, index, sizeof handle, static_cast<const void*>(&handle));
}

bool same_memory(const Value* known, const Value& given) {
    const auto* first = std::get_if<Memory>(known);
    const auto* second = std::get_if<Memory>(&given);
    return first && second && first->is_copy_of(*second) && !first->released();
}

// Recognises an unchanged scalar, without the cost of a whole check.
bool same_number(const Value* known, const Value& given, const Parameter& parameter) {
    const auto* bytes = std::get_if<detail::Bytes>(known);
    const auto* number = std::get_if<detail::Number>(&given);
    if (!bytes || !number || !parameter.type || parameter.type->lanes != 1 ||
        parameter.may_hold_halves())
        return false;
    const DType type = parameter.type->element;
    const bool suits =
        number->form == Form::integer || (number->form == Form::real && is_real(type));
    return suits && bytes_of(*number, type) == bytes->value;
}

bool same_bytes(const Value* known, const Value& checked) {
    const auto* first = std::get_if<detail::Bytes>(known);
    const auto* second = std::get_if<detail::Bytes>(&checked);
    return first && second && first->value == second->value;
}

}  // namespace

void apply(KernelCore& kernel, cl_uint index, const Value& checked) {
    kernel.had_svm |= std::holds_alternative<Svm>(checked);
    const cl_int status = give_to_driver(kernel, index, checked);
    if (status == CL_SUCCESS) return;
    throw ArgumentError(status,
                        text("{} got {}; {}", name_argument(kernel.function->signature, index),
                             describe(checked), Error(status, "clSetKernelArg").what()));
}

void apply_bound(KernelCore& kernel) {
    for (cl_uint i = 0; i < kernel.bound.size(); ++i) {
        const std::optional<Value>& value = kernel.bound[i];
        if (value && !is_refused(*value) && !is_released(*value)) apply(kernel, i, *value);
    }
}

bool is_released(const Value& bound) {
    const auto released = [](const auto& held) {
        if constexpr (requires { held.released(); }) return held.released();
        return false;
    };
    return std::visit(released, bound);
}

void bind(KernelCore& kernel, cl_uint index, const Value& given) {
    // Most arguments of a loop stay the same from one launch to the next.
    const Value* known = kernel.bound[index] && !kernel.exposed ? &*kernel.bound[index] : nullptr;
    const Parameter& parameter = kernel.function->signature.parameters[index];
    if (same_memory(known, given) || same_number(known, given, parameter)) return;
    try {
        Value checked = check_argument(kernel, index, given);
        if (same_bytes(known, checked)) return;
        apply(kernel, index, checked);
        kernel.bound[index] = std::move(checked);
    } catch (...) {
        kernel.bound[index] = detail::Foreign();
        throw;
    }
}

}  // namespace frit::cl
