#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

// The names of CUDA C, and what OpenCL C has for them.
namespace frit::cuda {

/// For a keyword, a type or a constant. It may be empty. A word that only OpenCL C reserves gets
/// another spelling, and any other stays as it is.
std::string opencl_word(const std::string& word);

/// Whether CUDA C has a scalar type of that name.
bool is_scalar_type(std::string_view word);

/// What to call it in an error, if it has no translation.
std::optional<std::string> untranslatable(std::string_view word);

/// Whether a header declares only what is there anyway.
bool is_built_in_header(std::string_view name);

/// Whether OpenCL C has a macro such as `M_PI` or `INT_MAX` of that name.
bool is_built_in_constant(std::string_view name);

/// Of a vector type such as `float4`; else 0.
int lanes_of(std::string_view type);

/// How many it has, if `frit_` and this name is a function that `definitions` has.
std::optional<std::size_t> parameters_of_cuda_function(std::string_view name);
bool is_atomic(std::string_view name);
/// What the overloads behind an atomic function are called.
std::string atomic_overloads(std::string_view name);

/// For something of the user's: its name, unless a built-in has that.
std::string free_name(const std::string& name);

/// CUDA's function as overloads of `free_name`, except for the signatures that are `taken`, such as
/// "int,uint,".
std::string overloads_of(const std::string& name, const std::set<std::string>& taken);

/// What a source that calls these of CUDA's functions starts with.
std::string definitions(const std::set<std::string>& functions);

}  // namespace frit::cuda
