#include "cl/commands/argument_check.hpp"

#include <cmath>

#include "cl/commands/number_bytes.hpp"
#include "cl/objects/image_format.hpp"
#include "cl/objects/lender.hpp"
#include "support/text.hpp"

namespace frit::cl {
namespace {

using detail::Bytes;
using detail::Loanable;
using detail::Number;
using Form = Number::Form;
using Kind = Parameter::Kind;
using Value = Argument::Value;

Kind kind_of(const Memory& memory) {
    if (memory.type() == CL_MEM_OBJECT_BUFFER) return Kind::pointer;
    return is_image(memory.type()) ? Kind::image : Kind::pipe;
}

struct Describer {
    std::string operator()(std::nullptr_t) const { return "a null pointer"; }
    std::string operator()(const Number& number) const {
        if (number.form == Form::complex) {
            return text("the number {}{:+}j", number.real, number.imaginary);
        }
        if (number.form != Form::integer) return text("the number {}", number.real);
        return number.negative ? text("the number {}", static_cast<std::int64_t>(number.bits))
                               : text("the number {}", number.bits);
    }
    std::string operator()(const Bytes& bytes) const {
        const std::string of = bytes.element ? " of " + NumberType{*bytes.element}.name() : "";
        return text("{} bytes{}", bytes.value.size(), of);
    }
    std::string operator()(const LocalMemory& local) const {
        return text("LocalMemory({})", local.size);
    }
    std::string operator()(const Memory& memory) const {
        if (memory.released()) return "a memory object";
        if (kind_of(memory) == Kind::pointer) return "a Buffer";
        return kind_of(memory) == Kind::image ? "an Image" : "a Pipe";
    }
    std::string operator()(const Sampler& /*sampler*/) const { return "a Sampler"; }
    std::string operator()(const Svm& /*memory*/) const { return "shared virtual memory"; }
    std::string operator()(const Queue& /*queue*/) const { return "a CommandQueue"; }
    std::string operator()(const Loanable& array) const {
        return text("{} of {}", array.lender->writeable() ? "an array" : "a read-only array",
                    NumberType{array.lender->dtype()}.name());
    }
    std::string operator()(const detail::Foreign& foreign) const { return foreign.description; }
};

class Checker {
public:
    Checker(const detail::KernelCore& kernel, cl_uint index, const Value& given)
        : kernel_(kernel),
          index_(index),
          parameter_(kernel.function->signature.parameters[index]),
          given_(given),
          type_(parameter_.type) {
        const auto declared = kernel.declared.empty() ? std::nullopt : kernel.declared[index];
        if (!type_ || (declared && is_halves(declared->element))) type_ = declared;
    }

    Value operator()(std::nullptr_t) const { return as(Kind::pointer); }
    Value operator()(const Number& number) const;
    Value operator()(const Bytes& bytes) const;
    Value operator()(const LocalMemory& local) const {
        if (local.size == 0) refuse(CL_INVALID_ARG_SIZE, "pass a size above 0");
        return as(Kind::local);
    }
    Value operator()(const Memory& memory) const {
        require_own(memory);
        return as(kind_of(memory));
    }
    Value operator()(const Sampler& sampler) const {
        require_own(sampler);
        return parameter_.kind == Kind::value && !type_ ? given_ : as(Kind::sampler);  // a typedef
    }
    Value operator()(const Svm& memory) const {
        if (memory.released()) refuse_released();
        return as(Kind::pointer);
    }
    Value operator()(const Queue& queue) const {
        require_own(queue);
        return as(Kind::queue);
    }
    Value operator()(const Loanable& array) const;
    Value operator()(const detail::Foreign& /*foreign*/) const { refuse(); }

private:
    bool is_halves(std::optional<DType> given) const {
        return given == DType::float16 && parameter_.may_hold_halves();
    }

    void require(Kind kind) const {
        const bool declared_number = parameter_.kind == Kind::unknown && type_;
        if (parameter_.kind == kind || (declared_number && kind == Kind::value)) return;
        if (parameter_.kind != Kind::unknown || declared_number) refuse();
    }
    const Value& as(Kind kind) const {
        require(kind);
        return given_;
    }

    template <class Object>
    void require_own(const Object& object) const {
        if (object.released()) refuse_released();
        if (kernel_.program->context->same(*object.core().context)) return;
        refuse(CL_INVALID_CONTEXT, "it belongs to another context");
    }

    std::string convert(const Number& number, DType type) const;
    std::string advice() const;
    std::string message(const std::string& ending) const {
        return text("{} got {}; {}", name_argument(kernel_.function->signature, index_),
                    describe(given_), ending);
    }
    [[noreturn]] void refuse(cl_int status, const std::string& ending) const {
        throw ArgumentError(status, message(ending));
    }
    [[noreturn]] void refuse() const { refuse(CL_INVALID_ARG_VALUE, "pass " + advice()); }
    [[noreturn]] void refuse_released() const { refuse(CL_INVALID_MEM_OBJECT, "it was released"); }

    const detail::KernelCore& kernel_;
    cl_uint index_;
    const Parameter& parameter_;
    const Value& given_;
    std::optional<NumberType> type_;
};

std::string Checker::advice() const {
    switch (parameter_.kind) {
        case Kind::pointer:
            return "a Buffer, a Frit array, shared virtual memory or a null pointer";
        case Kind::local: return "LocalMemory(bytes)";
        case Kind::image: return "an Image";
        case Kind::pipe: return "a Pipe";
        case Kind::sampler: return "a Sampler";
        case Kind::queue: return "a CommandQueue";
        default: break;
    }
    if (type_ && type_->lanes == 1) return "a number";
    if (type_) return text("a {}, which has {} bytes", type_->name(), type_->size());
    return text("{}a sized value such as numpy.float32(1), since the type is unknown",
                parameter_.kind == Kind::unknown ? "a memory object or " : "");
}

std::string Checker::convert(const Number& number, DType type) const {
    if (!is_real(type) && number.real != std::trunc(number.real)) {
        refuse(CL_INVALID_ARG_VALUE, "pass a whole number");
    }
    if (auto bytes = bytes_of(number, type)) return std::move(*bytes);
    throw ArgumentOverflow(message("that is beyond the range of " + NumberType{type}.name()));
}

Value Checker::operator()(const Number& number) const {
    require(Kind::value);
    const bool is_complex = number.form == Form::complex;
    if (!type_ && !number.type) refuse();
    NumberType type = type_ ? *type_ : NumberType{*number.type, is_complex ? 2U : 1U};
    if (is_halves(number.type)) type.element = DType::float16;
    if (type.lanes == 1 && !is_complex) return Bytes{convert(number, type.element)};
    // A real number may stand for a complex one, but not for a vector.
    const bool takes_complex = type.lanes == 2 && is_real(type.element);
    const bool declared = !kernel_.declared.empty() && kernel_.declared[index_];
    if (!takes_complex || !(is_complex || declared)) refuse();
    return Bytes{convert(number, type.element) +
                 convert(Number::of(number.imaginary), type.element)};
}

Value Checker::operator()(const Bytes& bytes) const {
    require(Kind::value);
    if (bytes.value.empty() || (type_ && bytes.value.size() != type_->size())) {
        refuse(CL_INVALID_ARG_SIZE, "pass " + advice());
    }
    if (type_ && bytes.element && !is_halves(bytes.element) &&
        !same_elements(*bytes.element, type_->element))
        refuse();
    return given_;
}

Value Checker::operator()(const Loanable& array) const {
    const bool by_value = parameter_.kind == Kind::value || (parameter_.kind == Kind::unknown &&
                                                             (type_ || !array.lender->writeable()));
    if (const auto number = by_value ? array.lender->number() : std::nullopt)
        return (*this)(*number);
    require(Kind::pointer);
    if (parameter_.type && !is_halves(array.lender->dtype()) &&
        !same_elements(array.lender->dtype(), parameter_.type->element)) {
        refuse(CL_INVALID_ARG_VALUE, "convert it with astype");
    }
    if (!parameter_.is_const() && !array.lender->writeable()) {
        refuse(CL_INVALID_ARG_VALUE, "pass a copy, or declare the pointer const");
    }
    return given_;
}

}  // namespace

Value check_argument(const detail::KernelCore& kernel, cl_uint index, const Value& given) {
    return std::visit(Checker(kernel, index, given), given);
}

std::string name_argument(const Signature& signature, cl_uint index) {
    const Parameter& parameter = signature.parameters[index];
    const std::string known =
        parameter.kind == Kind::unknown ? "" : text(" (`{}`)", parameter.describe());
    return text("{}(): argument {}{}", signature.name, index + 1, known);
}

std::string describe(const Value& given) { return std::visit(Describer(), given); }

}  // namespace frit::cl
