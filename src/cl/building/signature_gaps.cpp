#include "cl/building/signature_gaps.hpp"

#include "cl/building/const_casts.hpp"
#include "cl/building/typedefs.hpp"
#include "ctext/scanner.hpp"

namespace frit::cl {
namespace {

using TypesByName = std::map<std::string, std::optional<NumberType>>;

TypesByName types_behind(const detail::ProgramCore& program, const Typedefs& typedefs,
                         std::span<const Device> devices, const std::string& options) {
    TypesByName types;
    std::set<std::string> unclear;
    for (const auto& [kernel, function] : program.built.functions) {
        for (const Parameter& parameter : function->signature.parameters) {
            const std::string name = parameter.element_name();
            if (parameter.type || !typedefs.has(name)) continue;
            types[name] = typedefs.plain_type(name);
            if (!types[name]) unclear.insert(name);
        }
    }
    if (unclear.empty()) return types;
    const RawProgram probes =
        program_from_source(program.context->raw(), *program.source + type_probes(unclear));
    if (build_program(probes.get(), devices.first(1), options) != CL_SUCCESS) return types;
    for (const std::string& name : unclear)
        types[name] = probed_type(probes.get(), devices[0], name);
    return types;
}

}  // namespace

void fill_signature_gaps(detail::ProgramCore& program, const Headers& headers,
                         std::span<const Device> devices, const std::string& options) {
    std::string code;
    for (const SourceFile& file : headers.files) code += ctext::without_comments(file.content);
    code += ctext::without_comments(*program.source);
    const Typedefs typedefs(code, options);
    const ConstCasts casts(code);
    if (typedefs.empty() && casts.empty()) return;

    auto& functions = program.built.functions;
    for (const RawKernel& kernel : all_kernels(program.handle.get())) {
        const Signature signature = Signature::of(kernel.get());
        functions.emplace(signature.name,
                          std::make_shared<detail::Function>(detail::Function{signature}));
    }
    TypesByName types = types_behind(program, typedefs, devices, options);
    for (const auto& [kernel, function] : functions) {
        for (Parameter& parameter : function->signature.parameters) {
            Declaration declared = parameter;
            if (const auto type = types[parameter.element_name()])
                declared.underlying = type->name();
            declared.loses_const = parameter.address == CL_KERNEL_ARG_ADDRESS_GLOBAL &&
                                   casts.may_affect(kernel, parameter.name);
            parameter = Parameter(std::move(declared));
        }
    }
}

}  // namespace frit::cl
