#include "cl/building/signature.hpp"

#include "cl/driver/info.hpp"
#include "support/dtype_table.hpp"
#include "support/text.hpp"

namespace frit::cl {
namespace {

Parameter::Kind kind_of(const Declaration& declared) {
    using enum Parameter::Kind;
    if (declared.address == 0) return unknown;
    if (declared.qualifiers & CL_KERNEL_ARG_TYPE_PIPE) return pipe;
    if (declared.address == CL_KERNEL_ARG_ADDRESS_LOCAL) return local;
    if (declared.type_name.ends_with('*')) return pointer;
    if (declared.access != CL_KERNEL_ARG_ACCESS_NONE) return image;
    if (declared.type_name == "sampler_t") return sampler;
    if (declared.type_name == "queue_t") return queue;
    return declared.address == CL_KERNEL_ARG_ADDRESS_PRIVATE ? value : pointer;
}

Declaration declaration_of(cl_kernel kernel, cl_uint index) {
    const auto about = [&](cl_kernel_arg_info name) {
        return ask("clGetKernelArgInfo", api(kernel).clGetKernelArgInfo, kernel, index, name);
    };
    try {
        return {
            .name = about(CL_KERNEL_ARG_NAME).text(),
            .type_name = about(CL_KERNEL_ARG_TYPE_NAME).text(),
            .address = about(CL_KERNEL_ARG_ADDRESS_QUALIFIER).as<cl_uint>(),
            .access = about(CL_KERNEL_ARG_ACCESS_QUALIFIER).as<cl_uint>(),
            .qualifiers = about(CL_KERNEL_ARG_TYPE_QUALIFIER).as<cl_bitfield>(),
        };
    } catch (const Error&) {
        return {};  // most programs from binaries have no such information
    }
}

}  // namespace

std::size_t NumberType::size() const { return info(element).size * (lanes == 3 ? 4 : lanes); }

std::string NumberType::name() const {
    const std::string_view scalar = element == DType::bool_ ? "bool" : info(element).memory_type;
    return std::string(scalar) + (lanes > 1 ? std::to_string(lanes) : "");
}

std::optional<NumberType> number_type(std::string_view name) {
    const std::string spelled =
        name.starts_with("unsigned ") ? text("u{}", name.substr(9)) : std::string(name);
    for (std::size_t row = 0; row < dtypes.size(); ++row) {
        const auto element = static_cast<DType>(row);
        if (info(element).category == Category::complex || element == DType::bfloat16 ||
            !spelled.starts_with(NumberType{element}.name())) {
            continue;
        }
        for (const unsigned lanes : {1, 2, 3, 4, 8, 16}) {
            const NumberType type{element, lanes};
            if (type.name() == spelled) return type;
        }
    }
    return std::nullopt;
}

bool is_real(DType dtype) { return info(dtype).category >= Category::floating; }

bool same_elements(DType a, DType b) {
    return is_real(a) == is_real(b) && info(a).size == info(b).size;
}

Parameter::Parameter(Declaration declared)
    : Declaration(std::move(declared)),
      kind(kind_of(*this)),
      type(number_type(underlying.empty() ? element_name() : underlying)) {}

std::string Parameter::element_name() const {
    return std::string(trim(std::string_view(type_name).substr(0, type_name.rfind('*'))));
}

bool Parameter::may_hold_halves() const {
    return !underlying.empty() && type && NumberType{type->element}.size() == 2;
}

bool Parameter::is_const() const {
    return address == CL_KERNEL_ARG_ADDRESS_CONSTANT || (qualifiers & CL_KERNEL_ARG_TYPE_CONST);
}

std::string Parameter::describe() const {
    if (!type_name.ends_with('*')) return text("{} {}", type_name, name);
    const char* space = "constant ";
    if (kind == Kind::local) space = "local ";
    if (address == CL_KERNEL_ARG_ADDRESS_GLOBAL) space = is_const() ? "global const " : "global ";
    return text("{}{} *{}", space, trim(type_name.substr(0, type_name.size() - 1)), name);
}

Signature Signature::of(cl_kernel kernel) {
    const auto about = [&](cl_kernel_info name) {
        return ask("clGetKernelInfo", api(kernel).clGetKernelInfo, kernel, name);
    };
    Signature signature{about(CL_KERNEL_FUNCTION_NAME).text(), about(CL_KERNEL_ATTRIBUTES).text()};
    const auto count = about(CL_KERNEL_NUM_ARGS).as<cl_uint>();
    for (cl_uint i = 0; i < count; ++i)
        signature.parameters.emplace_back(declaration_of(kernel, i));
    return signature;
}

}  // namespace frit::cl
