#include "cupy/parameters.hpp"

#include <algorithm>

#include "cuda/language/tokens.hpp"
#include "frit/error.hpp"
#include "support/text.hpp"

namespace frit::cupy {
namespace {

constexpr std::size_t most_parameters = 1024;

}  // namespace

std::optional<DType> dtype_named(std::string_view name) {
    if (name == "bool_") return DType::bool_;
    if (name == "int") return DType::int64;
    if (name == "float" || name == "double") return DType::float64;
    return find_dtype(name);
}

Parameters::Parameters(std::string kernel, std::string_view inputs, std::string_view outputs)
    : kernel_(std::move(kernel)) {
    if (!cuda::is_identifier(kernel_)) {
        throw ValueError(text("'{}' cannot name a kernel; use a name of C", kernel_));
    }
    add(inputs, false);
    input_count_ = all_.size();
    add(outputs, true);
}

void Parameters::add(std::string_view list, bool are_outputs) {
    std::vector<cuda::Token> words = cuda::lex("parameters", list);
    const std::size_t end = words.size() - 1;
    words.resize(end + 4);
    for (std::size_t at = 0; at < end; at += 3) {
        if (all_.size() == most_parameters) {
            throw ValueError(text("{}: has more than {} parameters", kernel_, most_parameters));
        }
        const bool is_raw = words[at] == "raw";
        if (is_raw) ++at;
        const std::string& type = words[at].text;
        const std::string& name = words[at + 1].text;
        const bool ends = words[at + 2] == "," || at + 2 == end;
        if (!words[at].is_word() || !words[at + 1].is_word() || !ends) {
            throw ValueError(
                text("{}: cannot read the parameters '{}'; write them like "
                     "'float32 x, raw T y'",
                     kernel_, list));
        }
        if (type.size() > 1 && !dtype_named(type)) {
            throw ValueError(
                text("{}: `{}` is neither a dtype nor a placeholder of one letter", kernel_, type));
        }
        if (name == "i" || name.starts_with("frit_") ||
            std::ranges::count(all_, name, &Parameter::name) > 0) {
            throw ValueError(text("{}: the name `{}` is taken; call the parameter something else",
                                  kernel_, name));
        }
        all_.push_back({type, dtype_named(type), name, is_raw, are_outputs});
    }
}

DType Parameters::dtype_for(const Parameter& parameter,
                            std::span<const array::Input> arguments) const {
    if (parameter.dtype) return *parameter.dtype;
    std::optional<DType> best;
    int best_rank = 0;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        if (all_[i].type != parameter.type) continue;
        const int rank = !arguments[i].array() ? 1 : all_[i].is_output ? 3 : 2;
        if (rank > best_rank) best = arguments[i].dtype();
        best_rank = std::max(best_rank, rank);
    }
    if (best) return *best;
    throw TypeError(text("{}: nothing decides the type `{}` of `{}`; pass the outputs too", kernel_,
                         parameter.type, parameter.name));
}

void Parameters::check(const Parameter& parameter, const array::Input& argument,
                       DType dtype) const {
    const array::NDArray* array = argument.array();
    if (!array && parameter.is_output) {
        throw TypeError(
            text("{}: the output `{}` got a number; pass an array", kernel_, parameter.name));
    }
    if (array && array->dtype() != dtype) {
        throw TypeError(text("{}: `{} {}` needs {} and got an array of {}; convert it with astype",
                             kernel_, parameter.type, parameter.name, graph::name_of(dtype),
                             graph::name_of(array->dtype())));
    }
    if (parameter.is_output && !array->is_writeable()) {
        throw ValueError(text("{}: the output `{}` is {}", kernel_, parameter.name,
                              array->is_scalar() ? "a scalar; pass a view such as a[0, ...]"
                                                 : "read-only; pass a copy"));
    }
}

std::vector<DType> Parameters::dtypes_for(std::span<const array::Input> arguments) const {
    if (arguments.size() != input_count_ && arguments.size() != all_.size()) {
        throw TypeError(text("{}: takes {} arguments, or {} with its outputs, and got {}", kernel_,
                             input_count_, all_.size(), arguments.size()));
    }
    std::vector<DType> dtypes;
    dtypes.reserve(all_.size());
    for (std::size_t i = 0; i < all_.size(); ++i) {
        const DType dtype = dtypes.emplace_back(dtype_for(all_[i], arguments));
        if (i < arguments.size()) check(all_[i], arguments[i], dtype);
        if (!graph::is_complex(dtype)) continue;
        throw TypeError(
            text("{}: `{}` is of {}, and OpenCL C has no complex numbers; pass .real "
                 "and .imag",
                 kernel_, all_[i].name, graph::name_of(dtype)));
    }
    return dtypes;
}

}  // namespace frit::cupy
