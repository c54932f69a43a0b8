#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "array/ndarray.hpp"

namespace frit::cupy {

/// One of a list such as "raw T x, float32 y".
struct Parameter {
    std::string type;
    std::optional<DType> dtype;  ///< nothing for a placeholder
    std::string name;
    bool is_raw = false;
    bool is_output = false;
};

/// What elementwise and reduction kernels have in common.
class Parameters {
public:
    Parameters(std::string kernel, std::string_view inputs, std::string_view outputs);

    const std::string& kernel() const { return kernel_; }
    /// The inputs come first.
    const std::vector<Parameter>& all() const { return all_; }
    std::size_t input_count() const { return input_count_; }

    /// Checks a call's arguments, which are all or the inputs, and gives each parameter's dtype.
    /// Outputs decide a placeholder, else input arrays, else numbers.
    std::vector<DType> dtypes_for(std::span<const array::Input> arguments) const;

private:
    void add(std::string_view list, bool are_outputs);
    void check(const Parameter& parameter, const array::Input& argument, DType dtype) const;
    DType dtype_for(const Parameter& parameter, std::span<const array::Input> arguments) const;

    std::string kernel_;
    std::vector<Parameter> all_;
    std::size_t input_count_ = 0;
};

/// From one of NumPy's names.
std::optional<DType> dtype_named(std::string_view name);

}  // namespace frit::cupy
