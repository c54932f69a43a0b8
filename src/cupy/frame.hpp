#pragma once

#include <string>
#include <vector>

#include "cuda/translator.hpp"
#include "cupy/call.hpp"

namespace frit::cupy {

inline constexpr std::size_t most_variants = 64;  ///< of one kernel, in memory

/// The definition of an elementwise or a reduction kernel, apart from its statements.
struct Common {
    std::string name;
    std::string inputs;
    std::string outputs;
    std::string preamble;
    std::vector<std::string> options;
};

/// Writes what surrounds a user's statements for one kind of call, so that they see each parameter
/// by its name.
class Frame {
public:
    Frame(const Common& common, const Call& call);

    /// The user's statements, translated.
    std::string statements(const std::string& label, std::string_view source,
                           std::string_view leave = {});
    /// Declares the elements of the inputs.
    std::string inputs() const;
    /// Runs `statements` between loading and storing the elements of the outputs.
    std::string with_outputs(std::string_view statements) const;
    /// Declares the coordinates of a walk. `inputs` and `with_outputs` need them.
    std::string coordinates(int walk, std::string_view index) const;
    /// How many indices a walk has.
    std::string size(int walk) const;

    /// Returns the snippet, whose prologue declares the numbers and the raw arrays. Call this last.
    kernels::Snippet finish();
    /// Whether the statements ask for the shape of a raw array.
    bool needs_shapes() const { return needs_shapes_; }
    bool has_assertions() const { return translator_.has_assertions(); }

private:
    const std::string& name_of(const Call::Operand& operand) const;
    bool is_in_place(const Call::Operand& operand) const;
    std::string place(std::size_t operand, int walk) const;
    std::string element(std::size_t operand) const;
    std::string prologue() const;

    const Common& common_;
    const Call& call_;
    cuda::Translator translator_;
    std::vector<std::string> names_;
    bool needs_shapes_ = false;
};

/// The type in OpenCL C that a user's code sees for `dtype`.
std::string type_of(DType dtype);

}  // namespace frit::cupy
