#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

// The names of CUDA C, and what OpenCL C has for them.
namespace frit::cuda {

/// The OpenCL C for a keyword, a type or a constant, which may be empty. A word that only OpenCL C
/// reserves gets another spelling, and any other stays as it is.
std::string opencl_word(const std::string& word);

/// Whether CUDA C has a scalar type of that name.
bool is_scalar_type(std::string_view word);

/// If `word` has no translation, returns what an error calls it.
std::optional<std::string> untranslatable(std::string_view word);

/// Whether a header declares only what is there anyway.
bool is_built_in_header(std::string_view name);

/// Whether OpenCL C has a macro such as `M_PI` or `INT_MAX` of that name.
bool is_built_in_constant(std::string_view name);

/// The lanes of a vector type such as `float4`; 0 for any other name.
int lanes_of(std::string_view type);

/// The number of parameters of a function of CUDA that Frit defines, with the prefix `frit_`;
/// nothing for any other name.
std::optional<std::size_t> parameters_of_cuda_function(std::string_view name);
bool is_atomic(std::string_view name);
/// What the overloads behind an atomic function are called.
std::string atomic_overloads(std::string_view name);

/// Returns a user's name, with a suffix if a built-in has that name.
std::string free_name(const std::string& name);

/// Defines CUDA's function as overloads of `free_name(name)`, except for the signatures that are
/// `taken`, such as "int,uint,".
std::string overloads_of(const std::string& name, const std::set<std::string>& taken);

/// The definitions that a source needs if it calls these functions of CUDA.
std::string definitions(const std::set<std::string>& functions);

}  // namespace frit::cuda
