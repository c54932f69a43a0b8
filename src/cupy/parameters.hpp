#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "array/core/ndarray.hpp"

namespace frit::cupy {

/// One parameter of a list such as "raw T x, float32 y".
struct Parameter {
    std::string type;
    std::optional<DType> dtype;  ///< nothing for a placeholder
    std::string name;
    bool is_raw = false;
    bool is_output = false;
};

/// The parameters of an elementwise or a reduction kernel.
class Parameters {
public:
    Parameters(std::string kernel, std::string_view inputs, std::string_view outputs);

    const std::string& kernel() const { return kernel_; }
    /// The inputs come first.
    const std::vector<Parameter>& all() const { return all_; }
    std::size_t input_count() const { return input_count_; }

    /// Checks a call's arguments, which may leave out the outputs, and returns each parameter's
    /// dtype. A placeholder takes the dtype of an output, or else of an input array, or else of a
    /// number.
    std::vector<DType> dtypes_for(std::span<const array::Input> arguments) const;

private:
    void add(std::string_view list, bool are_outputs);
    void check(const Parameter& parameter, const array::Input& argument, DType dtype) const;
    DType dtype_for(const Parameter& parameter, std::span<const array::Input> arguments) const;

    std::string kernel_;
    std::vector<Parameter> all_;
    std::size_t input_count_ = 0;
};

/// The dtype for one of NumPy's names, or for "bool_", "int", "float" or "double".
std::optional<DType> dtype_named(std::string_view name);

}  // namespace frit::cupy
