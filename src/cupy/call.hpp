#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cupy/access.hpp"
#include "cupy/parameters.hpp"
#include "kernels/snippets.hpp"

namespace frit::cupy {

using graph::Dims;

/// The dtype that a user's code computes in: float32 for float16, and otherwise the same.
DType working_dtype(DType dtype);

/// One call of an elementwise or a reduction kernel. Hold the engine lock.
class Call {
public:
    struct Operand {
        const Parameter* parameter;
        DType dtype;
        std::optional<NDArray> view;  ///< what the kernel gets; nothing for a number
        bool is_made = false;
        /// The strides along the axes of each walk. A number or a raw array has none.
        std::array<Dims, 2> strides;

        bool is_walked() const { return view && !parameter->is_raw; }
    };

    /// A walk is a loop over some axes. These number the two: over the axes that the outputs have,
    /// and over those that are reduced.
    static constexpr int kept = 0;
    static constexpr int folded = 1;

    Call(const Parameters& parameters, std::span<const array::Input> arguments);

    array::Engine& engine() const { return engine_; }
    /// The broadcast shape of the arrays that are not raw; nothing if there are none.
    std::optional<Dims> broadcast_shape(bool with_outputs) const;
    /// Takes the arrays, and makes the outputs if they were not given.
    void spread_over(const Dims& shape, graph::Axes folded_axes, const Dims& output_shape);

    const std::vector<Operand>& operands() const { return operands_; }
    /// The extents of a walk. Neighbouring axes are merged where all strides allow it.
    const Dims& extents(int walk) const { return extents_[walk]; }
    /// Whether the operand's elements lie in the order of the walk, without gaps.
    bool is_dense(const Operand& operand, int walk) const;
    bool outputs_overlap() const { return outputs_overlap_; }
    /// Whether 32 bits are enough to count the elements.
    bool is_narrow() const;

    /// Calls with the same key have the same source.
    std::string key() const;
    /// The kernel's parameters. With `with_shapes`, they include the extents of raw arrays.
    std::vector<kernels::Snippet::Parameter> kernel_parameters(bool with_shapes) const;
    /// The kernel's arguments. Do not release the lock between this call and the launch. With
    /// `with_flag`, the last one is `cuda::failure_pointer`.
    std::vector<cl::Argument> kernel_arguments(bool with_shapes, bool with_flag);
    /// Call this after the launch. Returns the outputs, unless they were given.
    std::vector<NDArray> finish() const;

private:
    void take_output(std::size_t index, const Dims& shape);
    void note_overlaps();
    void take_input(std::size_t index, bool is_reduction);
    bool can_read_in_place(const NDArray& array, bool at_own_place) const;
    void collapse(int walk, const Dims& shape, graph::Axes axes);
    template <class Visit>
    void for_each_argument(bool with_shapes, const Visit& visit) const;

    const Parameters& parameters_;
    std::span<const array::Input> arguments_;
    array::Engine& engine_;
    Access access_;
    std::vector<Operand> operands_;
    std::array<Dims, 2> extents_;
    bool outputs_overlap_ = false;
};

}  // namespace frit::cupy
